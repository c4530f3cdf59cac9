/* bench-batch GRAPH ITEMS WIDTH HEIGHT LAUNCHES: times a graph on a batch of NV12 frames in device memory,
 * through filter.h. It prints the launches a second, and the CPU time of each. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <tfcap/filter.h>
#include <time.h>

enum { WARM_UP_LAUNCHES = 2 * TFCAP_MAX_FRAMES_IN_FLIGHT };

#define CHECK(call)                                               \
  do {                                                            \
    if ((call) == TFCAP_OK) break;                                \
    (void)fprintf(stderr, "%s: %s\n", #call, tfcap_last_error()); \
    exit(2);                                                      \
  } while (0)

/* One for each frame in flight. Together their inputs are more than the GPU's cache. */
typedef struct {
  tfcap_frame frame, items[TFCAP_MAX_INPUTS];
  const tfcap_frame *list[TFCAP_MAX_INPUTS];
} launch;

/* The memory lasts until the program ends. */
static void make_noise(tfcap_device *device, const tfcap_media *media, tfcap_plane *planes) {
  const size_t bytes = tfcap_media_bytes(media);
  g_autofree guint8 *noise = g_malloc(bytes);
  tfcap_graph *upload = tfcap_graph_new(device);
  void *data = NULL;
  for (size_t i = 0; i < bytes; i++) noise[i] = (guint8)(i * i * 2654435761U >> 24);
  CHECK(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, bytes, &data));
  CHECK(tfcap_memcpy(tfcap_add(upload, NULL), data, noise, bytes));
  CHECK(tfcap_run(upload, NULL));
  tfcap_graph_free(upload);
  CHECK(tfcap_media_planes(media, data, TFCAP_MEMORY_DEVICE, planes));
}

static void launch_init(launch *self, tfcap_device *device, const tfcap_filter_config *config,
                        const tfcap_media *output) {
  self->frame = (tfcap_frame){sizeof self->frame, .items = self->list, config->batch_size};
  make_noise(device, output, self->frame.out);
  for (size_t i = 0; i < config->batch_size; i++) {
    self->items[i].size = sizeof *self->items;
    self->list[i] = &self->items[i];
    make_noise(device, config->input, self->items[i].in);
  }
}

/* There is one launch more than frames in flight, so each slot meets other addresses each time. */
static void run(tfcap_filter *filter, const launch *launches, unsigned depth, unsigned count) {
  for (unsigned i = 0; i < count + depth; i++) {
    if (i >= depth) CHECK(tfcap_filter_receive(filter, true, NULL));
    if (i < count) CHECK(tfcap_filter_submit(filter, &launches[i % (depth + 1)].frame));
  }
}

static int number(const char *text) { return (int)g_ascii_strtoll(text, NULL, 10); }

int main(int argc, char **argv) {
  if (argc != 6) return (void)fputs("expected GRAPH ITEMS WIDTH HEIGHT LAUNCHES\n", stderr), 2;
  const tfcap_media input = {sizeof input, "NV12", number(argv[3]), number(argv[4])};
  const tfcap_filter_config config = {sizeof config, &input, .hints = TFCAP_HINT_DEVICE_FRAMES,
                                      .batch_size = (size_t)number(argv[2])};
  const unsigned count = (unsigned)number(argv[5]);
  tfcap_device *device = NULL;
  tfcap_program *program = NULL;
  tfcap_filter *filter = NULL;
  tfcap_media output = {sizeof output};
  tfcap_filter_stats stats = {sizeof stats};
  CHECK(tfcap_device_open(TFCAP_BACKEND_AUTO, 0, &device));
  CHECK(tfcap_program_parse(argv[1], &program));
  CHECK(tfcap_filter_new(device, program, &config, &filter));
  CHECK(tfcap_filter_output(filter, 0, &output));
  CHECK(tfcap_filter_get_stats(filter, &stats));
  g_autofree launch *launches = g_new0(launch, stats.frames_in_flight + 1);
  for (unsigned i = 0; i <= stats.frames_in_flight; i++)
    launch_init(&launches[i], device, &config, &output);

  run(filter, launches, stats.frames_in_flight, WARM_UP_LAUNCHES);
  const gint64 start = g_get_monotonic_time();
  const clock_t cpu_start = clock();
  run(filter, launches, stats.frames_in_flight, count);
  printf("fps=%.0f cpu_us=%.1f\ndevice=%s\n",
         1e6 * count / (double)(g_get_monotonic_time() - start),
         1e6 * (double)(clock() - cpu_start) / CLOCKS_PER_SEC / count, tfcap_device_name(device));
  return 0;
}
