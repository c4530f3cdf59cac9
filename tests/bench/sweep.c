/* bench-sweep: times many filters in one process, on frames in device memory. sweep.py drives it.
 *
 * Each line of the standard input is a row, with tabs between these fields:
 *   MODE     "make" only makes the filter, "time" also times it, and "lone" takes longer over the
 *            time of a lone frame
 *   GRAPH, FORMAT, WIDTH, HEIGHT
 *   OUTPUT   a pixel format, or nothing for the graph's own choice
 *   PADDING  bytes before each frame and after each of its rows, in the input and the output
 *   ARRAY    nothing, or floats that travel with each frame, as in "regions:1,4:0,0,200,200"
 *   STREAM   nothing, or what else the input is: "hdr10" or "hlg", which go out as BT.709, "interlaced",
 *            "turned" or "subtitled"
 *
 * Each line of the standard output is a JSON object. The first describes the device. Then each row
 * gets a line when its filter has been made, and another when it has been timed. */
#include "sweep_time.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MODE, GRAPH, FORMAT, WIDTH, HEIGHT, OUTPUT, PADDING, ARRAY, STREAM, NUM_FIELDS };

static gboolean list_stages;
static char *backend = "cuda";
static int threads, milliseconds = 30, input_mib = 128;

static const GOptionEntry options[] = {
    {"stages", 0, 0, G_OPTION_ARG_NONE, &list_stages, "Only list the built-in stages", NULL},
    {"backend", 0, 0, G_OPTION_ARG_STRING, &backend, "The device", "cuda|cpu"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Filters that are made at once", "N"},
    {"milliseconds", 0, 0, G_OPTION_ARG_INT, &milliseconds, "Of timing for each row", "N"},
    {"input-mib", 0, 0, G_OPTION_ARG_INT, &input_mib, "Of inputs that take turns", "N"},
    {NULL},
};

typedef struct {
  unsigned number;
  GStrv fields;
  tfcap_program *program; /* NULL if the row needs no timing, or has failed. */
} row;

static char *json_string(const char *text) {
  GString *quoted = g_string_new("\"");
  for (const char *c = text; *c; c++) {
    if (*c == '"' || *c == '\\') g_string_append_c(quoted, '\\');
    g_string_append_c(quoted, (unsigned char)*c < ' ' ? ' ' : *c);
  }
  return g_string_free(g_string_append_c(quoted, '"'), FALSE);
}

static void print_error(const row *self) {
  g_autofree char *message = json_string(tfcap_last_error());
  printf("{\"row\": %u, \"error\": %s}\n", self->number, message);
}

static int whole_number(const char *text) { return (int)strtol(text, NULL, 10); }

static bool stream_is(const row *self, const char *kind) {
  return g_str_equal(self->fields[STREAM], kind);
}

static tfcap_media input_of(const row *self) {
  tfcap_media input = {sizeof input,
                       self->fields[FORMAT],
                       whole_number(self->fields[WIDTH]),
                       whole_number(self->fields[HEIGHT]),
                       .interlaced = stream_is(self, "interlaced"),
                       .has_overlays = stream_is(self, "subtitled")};
  if (stream_is(self, "turned")) input.orientation = TFCAP_ORIENTATION_TURN_90;
  if (!stream_is(self, "hdr10") && !stream_is(self, "hlg")) return input;
  input.matrix = TFCAP_MATRIX_BT2020, input.primaries = TFCAP_PRIMARIES_BT2020;
  input.transfer = stream_is(self, "hlg") ? TFCAP_TRANSFER_HLG : TFCAP_TRANSFER_PQ;
  return input;
}

static tfcap_status make_filter(tfcap_device *device, const row *self, tfcap_filter **out) {
  tfcap_media input = input_of(self);
  tfcap_media output = {sizeof output, *self->fields[OUTPUT] ? self->fields[OUTPUT] : NULL};
  if (input.transfer)
    output.transfer = TFCAP_TRANSFER_BT709, output.primaries = TFCAP_PRIMARIES_BT709;
  tfcap_filter_config config = {sizeof config, &input, &output, FRAMES_IN_FLIGHT};
  return tfcap_filter_new(device, self->program, &config, out);
}

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Makes the row's filter and frees it again, which leaves its kernels in the cache on disk. */
static void compile_row(void *data, void *device) {
  row *self = data;
  tfcap_filter *filter = NULL;
  tfcap_status status = tfcap_program_parse(self->fields[GRAPH], &self->program);
  double start = seconds_on(CLOCK_MONOTONIC), cpu_start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  if (status == TFCAP_OK) status = make_filter(device, self, &filter);
  if (status == TFCAP_OK)
    printf("{\"row\": %u, \"make_s\": %.3f, \"make_cpu_s\": %.3f}\n", self->number,
           seconds_on(CLOCK_MONOTONIC) - start, seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_start);
  else
    print_error(self);
  tfcap_filter_free(filter);
  if (status != TFCAP_OK || g_str_equal(self->fields[MODE], "make"))
    g_clear_pointer(&self->program, tfcap_program_unref);
}

static void compile_rows(tfcap_device *device, GArray *rows) {
  /* The first compile also loads the compiler, which no row should be charged for. */
  tfcap_source trivial = {sizeof trivial, "__global__ void nothing() {}"};
  tfcap_module *module = NULL;
  (void)tfcap_compile(device, &trivial, &module);
  tfcap_module_unref(module);

  /* A quarter of the cores stay free, so that no compile has to wait for one. */
  /* A filter compiles up to three kernels at once, and its time should be that of an idle host. */
  int count = threads > 0 ? threads : MAX(1, (int)g_get_num_processors() / 4);
  GThreadPool *pool = g_thread_pool_new(compile_row, device, count, TRUE, NULL);
  for (guint i = 0; i < rows->len; i++)
    g_thread_pool_push(pool, &g_array_index(rows, row, i), NULL);
  g_thread_pool_free(pool, FALSE, TRUE);
}

/* Describes the array of "NAME:SHAPE:VALUES", whose name and values the caller frees. */
static tfcap_array read_array(const char *text) {
  tfcap_array array = {sizeof array, .type = "float32"};
  g_auto(GStrv) parts = g_strsplit(text, ":", 3);
  if (g_strv_length(parts) < 3) return array;
  g_auto(GStrv) shape = g_strsplit(parts[1], ",", TFCAP_MAX_RANK);
  g_auto(GStrv) numbers = g_strsplit(parts[2], ",", 0);
  size_t count = 1;
  for (; shape[array.rank]; array.rank++)
    count *= array.shape[array.rank] = (size_t)whole_number(shape[array.rank]);
  float *values = g_new0(float, count);
  for (size_t i = 0; i < count && numbers[i]; i++) values[i] = strtof(numbers[i], NULL);
  array.name = g_strdup(parts[0]);
  array.data = values;
  return array;
}

static tfcap_status time_row(bench *shared, const row *self) {
  tfcap_array array = read_array(self->fields[ARRAY]);
  workload work = {.input = input_of(self),
                   .padding = (size_t)whole_number(self->fields[PADDING]),
                   .array = array.name ? &array : NULL,
                   .exact_lone_frame = g_str_equal(self->fields[MODE], "lone")};
  /* Two lines of text, whose strokes cover a quarter of their box. */
  const int width = work.input.width * 2 / 3, height = MAX(work.input.height / 8, 1);
  g_autofree guint32 *text =
      g_new(guint32, work.input.has_overlays ? (size_t)width * (size_t)height : 0);
  for (int i = 0; text && i < width * height; i++) text[i] = i % width / 8 % 4 ? 0 : G_MAXUINT32;
  if (text)
    work.overlay = (tfcap_overlay){
        sizeof work.overlay, text, 4 * (size_t)width, width / 4, 6 * height, width, height, 1};
  figures got = {0};
  tfcap_status status = make_filter(shared->device, self, &work.filter);
  if (status == TFCAP_OK) status = bench_time(shared, &work, &got);
  if (status == TFCAP_OK)
    printf("{\"row\": %u, \"us\": %.2f, \"noise\": %.3f, \"lone_us\": %.2f, \"copy_us\": %.4f, "
           "\"batches\": %u, \"kernels\": %u, \"mib\": %.1f}\n",
           self->number, got.us, got.noise, got.lone_us, got.copy_us, got.batches, got.kernels,
           got.device_bytes / (1 << 20));
  else
    print_error(self);
  tfcap_filter_free(work.filter);
  g_free((void *)array.name);
  g_free((void *)array.data);
  return status;
}

static void G_GNUC_NORETURN fail(const char *why) {
  g_printerr("bench-sweep: %s\n", why);
  _Exit(2);
}

static void clear_row(void *data) {
  row *self = data;
  g_strfreev(self->fields);
  tfcap_program_unref(self->program);
}

static GArray *read_rows(void) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(row));
  g_array_set_clear_func(rows, clear_row);
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    row next = {rows->len, g_strsplit(line, "\t", 0)};
    if (g_strv_length(next.fields) != NUM_FIELDS) fail("a row needs nine fields");
    g_array_append_val(rows, next);
  }
  free(line);
  return rows;
}

/* The path shows which build of the library was loaded. The version's text lies inside it. */
static void print_device(const bench *shared) {
  Dl_info library = {""};
  dladdr(tfcap_version(), &library);
  g_autofree char *path = json_string(library.dli_fname);
  g_autofree char *name = json_string(tfcap_device_name(shared->device));
  printf("{\"device\": %s, \"library\": %s, \"version\": \"%s\", \"copy_gb_s\": %.0f}\n", name,
         path, tfcap_version(), shared->copy_bytes_per_us / 1e3);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GOptionContext) context = g_option_context_new("<ROWS");
  g_option_context_add_main_entries(context, options, NULL);
  if (!g_option_context_parse(context, &argc, &argv, &error)) fail(error->message);
  (void)setvbuf(stdout, NULL, _IOLBF, 0);
  if (list_stages) {
    for (size_t i = 0; tfcap_builtin_stage(i); i++) puts(tfcap_builtin_stage(i)->name);
    return 0;
  }

  bool cpu = g_str_equal(backend, "cpu");
  if (!cpu && !g_str_equal(backend, "cuda")) fail("the backend is cuda or cpu");
  if (milliseconds < 1 || input_mib < 1) fail("--milliseconds and --input-mib start at 1");
  g_autoptr(GArray) rows = read_rows();
  bench shared = {.budget_us = 1e3 * milliseconds, .least_input_bytes = (size_t)input_mib << 20};
  if (tfcap_device_open(cpu ? TFCAP_BACKEND_CPU : TFCAP_BACKEND_CUDA, 0, &shared.device) ||
      bench_start(&shared))
    fail(tfcap_last_error());
  if (shared.copy_bytes_per_us == 0) fail("the copy in device memory failed");
  print_device(&shared);

  compile_rows(shared.device, rows);
  puts("{\"compiled\": true}");
  for (guint i = 0; i < rows->len; i++) {
    const row *each = &g_array_index(rows, row, i);
    /* After a kernel has faulted, only a new process can use the GPU. */
    if (each->program && time_row(&shared, each) == TFCAP_ERROR_DEVICE_LOST) _Exit(3);
  }
  bench_clear(&shared);
  tfcap_device_unref(shared.device);
  return 0;
}
