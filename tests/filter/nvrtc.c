/* Generated kernels compile for each kind of GPU that users have, on a machine without one. By the
 * compiler's own figures, two blocks of each fit on a multiprocessor, and none spills or uses float64. */
#include "codegen/emit.h"
#include "codegen/kernel/layout.h"
#include "filter/planned.h"

#include <glib/gstdio.h>
#include <nvrtc.h>

typedef struct {
  int architecture;
  size_t shared_bytes, reserved_bytes; /* Of a multiprocessor, and of that for each block. */
} gpu;

/* A T4, an RTX 30, an L4 or RTX 40, an H100 and an RTX 50. */
static const gpu gpus[] = {{75, 64 << 10, 0},
                           {86, 100 << 10, 1 << 10},
                           {89, 100 << 10, 1 << 10},
                           {90, 228 << 10, 1 << 10},
                           {120, 100 << 10, 1 << 10}};
enum { REGISTERS = 65536 };

static void program_clear(nvrtcProgram *program) { nvrtcDestroyProgram(program); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(nvrtcProgram, program_clear)

/* The greatest number that the log gives before these words. */
static size_t greatest(const char *log, const char *words) {
  g_autofree char *pattern = g_strconcat("(\\d+) ", words, NULL);
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  size_t most = 0;
  for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *digits = g_match_info_fetch(match, 1);
    most = MAX(most, g_ascii_strtoull(digits, NULL, 10));
  }
  return most;
}

static void check_source(const char *text, const gpu *target, bool aligned, bool has_doubles) {
  g_autofree char *architecture = g_strdup_printf("-arch=sm_%d", target->architecture);
  const char *options[] = {architecture, KERNEL_OPTIONS(aligned)[0], KERNEL_OPTIONS(aligned)[1],
                           "--ptxas-options=-v"};
  g_auto(nvrtcProgram) program = NULL;
  size_t bytes = 0;
  g_assert_cmpint(nvrtcCreateProgram(&program, text, "tfcap", 0, NULL, NULL), ==, NVRTC_SUCCESS);
  const nvrtcResult result = nvrtcCompileProgram(program, G_N_ELEMENTS(options), options);
  nvrtcGetProgramLogSize(program, &bytes);
  g_autofree char *log = g_malloc0(bytes + 1);
  nvrtcGetProgramLog(program, log);
  if (result != NVRTC_SUCCESS || greatest(log, "bytes spill stores") > 0)
    g_error("for sm_%d:\n%s", target->architecture, log);

  g_assert_cmpuint(greatest(log, "registers"), >, 0);
  g_assert_cmpuint(2 * greatest(log, "registers") * TFCAP_MOST_THREADS, <=, REGISTERS);
  g_assert_cmpuint(2 * (greatest(log, "bytes smem") + target->reserved_bytes), <=,
                   target->shared_bytes);
  nvrtcGetPTXSize(program, &bytes);
  g_autofree char *ptx = g_malloc0(bytes + 1);
  nvrtcGetPTX(program, ptx);
  g_assert_nonnull(strstr(ptx, ".entry"));
  if (!has_doubles)
    g_assert_false(g_regex_match_simple("\\b(add|mul|fma|div)\\S*\\.f64", ptx, 0, 0));
}

/* With a `batch_size` of 0, the input is one picture. */
static void check_batch(const gpu *target, const char *text, tfcap_media from, const char *to,
                        size_t batch_size) {
  const bool unaligned_too = target->architecture == 86;
  const tfcap_media wanted = {sizeof wanted, to};
  g_auto(plan) planned = {0};
  make_plan_for(&planned, text,
                (tfcap_filter_config){.input = &from, &wanted, .batch_size = batch_size},
                (plan_options){true, true, target->shared_bytes, MOST_ARGUMENT_BYTES});
  for (int k = 0; k < (int)planned.dispatches->len; k++) {
    const dispatch *each = plan_dispatch(&planned, k);
    /* A block adds its totals up as float64. The time is one, and sinf takes one for huge angles. */
    for (int i = 0; i < NUM_ENTRIES; i++)
      for (int aligned = !unaligned_too; each->kernels[i].text && aligned < 2; aligned++)
        check_source(each->kernels[i].text, target, aligned,
                     dispatch_root(&planned, each)->kind == OP_REDUCE ||
                         (text && (strstr(text, "time") || strstr(text, "sinf"))));
  }
}

static void check_media(const gpu *target, const char *text, tfcap_media from, const char *to) {
  check_batch(target, text, from, to, 0);
}

static void check_for(const gpu *target, const char *text, const char *from, const char *to) {
  check_media(target, text, media_of(from, 160, 90), to);
}

/* For each of the GPUs in turn. */
static void check_compiles(const char *text, const char *from, const char *to) {
  static size_t turn;
  check_for(&gpus[turn++ % G_N_ELEMENTS(gpus)], text, from, to);
}

static void formats(void) {
  if (skips_as_long()) return;
  g_autoptr(GPtrArray) names = distinct_formats();
  for (guint i = 0; i < names->len; i++)
    check_compiles("pixel{}", names->pdata[i], names->pdata[(i + 1) % names->len]);
  check_compiles("scale(9, 9)", "v210", "NV12");
  check_compiles("scale(90, 60)", "v210", "v210");
  check_compiles("sharpen", "v210", "v210");
  check_compiles("scale(9, 9)", "YUY2", "YUY2");
  check_compiles("scale(9, 9, antialias=false)", "NV12", "NV12");
  check_compiles("scale(9, 9)", "Y210", "Y210");
  check_compiles("blur(2)", "IYU2", "NV24");
  check_compiles("blur(2)", "RGBA64_BE", "GBR_10LE");
  check_compiles(NULL, "NV12", "v210");
  check_compiles("scale(90, 60)", "A420", "A420");
  check_compiles("blur(2)", "A444_10LE", "GBRA");
  check_compiles("scale(90, 60)", "Y41B", "Y41B");
  check_compiles("scale(90, 60)", "Y410", "RGB10A2_LE");
}

static void stages(const void *target) {
  if (skips_as_long()) return;
  g_autofree char *examples = g_test_build_filename(G_TEST_DIST, "..", "docs", "examples", NULL),
                  *before = g_get_current_dir(), *move = fixed_source("move"),
                  *copy = fixed_source("copy");
  const tfcap_stage *builtin = NULL;
  g_assert_no_errno(g_chdir(examples));
  /* Those that take audio generate no code, and those with a model need its file. */
  for (size_t i = 0; (builtin = tfcap_builtin_stage(i)); i++)
    if (!strstr(builtin->example, "format=float32") && !strstr(builtin->example, "model("))
      check_for(target, builtin->example, "NV12", NULL);
  g_assert_no_errno(g_chdir(before));
  check_source(move, target, true, false);
  check_source(copy, target, true, false);
  check_for(target, "blur(2) | pixel{ c.r = 1 - c.r; } | scale(64, 36)", "NV12", "RGBA");
  check_for(target, "mask(in, blur(12), regions)", "P010_10LE", NULL);
  check_for(target, "scale(80, 45, bicubic) | sobel | median(7)", "RGBA", "NV12");
  check_for(target, "scale(16, 9, lanczos)", "NV12", "RGB");
  check_for(target, "blur(2)", "A420_10LE", NULL);
  check_for(target, "scale(80, 45)", "A420", NULL);
}

static void boxes(const void *target) {
  if (skips_as_long()) return;
  static const char *const graphs[] = {
      "extra(float16[1, 84, 8400]) | detections(yolo) | regions",
      "extra(float32[1, 300, 6]) | detections(rows) | crops(128, 256) | tensor",
      "detections(extra(float32[1, 100, 92]), extra(float32[1, 100, 4]), detr)",
      "extra(float16[8, 1000]) | top(5)"};
  for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++) check_for(target, graphs[i], "NV12", NULL);
  check_for(target, "crops(boxes, 128, 256) | tensor", "RGBA", NULL);
  check_for(target, "crops(boxes, 128, 256) | grid", "A420", "NV12");
  check_for(target, "rotate(90) | crops(boxes, 128, 256) | tensor", "NV12", NULL);
  check_for(target, "invert | crops(boxes, 128, 256) | tensor", "P010_10LE", NULL);
}

/* Their arguments are in a table, which could tempt the compiler to keep more of them in registers. */
static void batches(const void *target) {
  if (skips_as_long()) return;
  const tfcap_media camera = media_of("NV12", 1920, 1080);
  check_batch(target, "scale(960, 540) | grid", camera, NULL, 16);
  check_batch(target, "scale(960, 540, antialias=false) | grid", camera, NULL, 16);
  check_batch(target, "scale(640, 640, fit=letterbox) | tensor", camera, NULL, 32);
  check_batch(target, "scale(640, 640, fit=letterbox, antialias=false) | tensor", camera, NULL, 64);
  check_batch(target, "mask(in, blur(12), regions)", camera, NULL, 4);
}

static void users_code(void) {
  static const char *const examples[] = {"vignette", "pixelate", "transpose", "flatfield",
                                         "exposure"};
  for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
    g_autofree char *path =
        g_strdup_printf("%s/../docs/examples/%s.cu", g_test_get_dir(G_TEST_DIST), examples[i]);
    const tfcap_stage *example = NULL;
    assert_ok(tfcap_stage_load(path, &example));
    g_autofree char *text = g_strdup_printf("use '%s'; %s", path, example->example);
    check_compiles(text, "NV12", NULL);
    tfcap_stage_free(example);
  }
  g_autofree char *text =
      g_strdup_printf("use '%s'; mine | %s", test_file("mine.cu", EVERYDAY_STAGE), EVERYDAY_MATH);
  check_compiles(text, "NV12", NULL);
}

static void array_inputs(void) {
  check_compiles(
      with_source(
          "use FILE; mine(extra(float16[2]))",
          "//!tfcap 1\n//!stage mine\n//!kind kernel\n//!inputs in, float16[*] a\n"
          "__global__ void mine(Picture in, Array<tfcap::Half> a, Picture out, Frame, Params) {\n"
          "out.store(0, 0, in(0, 0) * float(a[a.count - 1])); }"),
      "NV12", NULL);
}

static void shader_helpers(void) {
  g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "filter", "shader", NULL);
  g_autofree char *text = g_strdup_printf(
      "use '%s/own_names.cu'; use '%s/own_header.cu'; use '%s/new_header.cu'; step | own_header | "
      "new_header | pixel(v=[3, 4], tint=0x102030){ c += tint * step(v[x & 1], length(v * c.r)); }",
      folder, folder, folder);
  g_autofree char *all = g_strdup_printf("use '%s/helpers.cu'; helpers # With sinf.", folder);
  check_compiles(text, "NV12", NULL);
  check_compiles(all, "RGBA", NULL);
}

static void other_methods(const void *target) {
  if (skips_as_long()) return;
  check_for(target, "demosaic(method=malvar)", "rggb", "NV12");
  check_for(target, "bilateral(8)", "NV12", NULL);
  check_for(target, "blur | blur | blur | blur", "NV12", NULL); /* A product of six factors. */
  check_for(target, "acc = mix(in, previous(acc), 0.8)", "NV12", NULL);
  check_for(target, "undistort(1, [1, 1, 1, 1], fisheye)", "NV12", NULL);
  check_for(target, "undistort(1, [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1])", "NV12", NULL);
}

/* These stages are left out unless the stream has something for them to do. */
static void streams(void) {
  if (skips_as_long()) return;
  tfcap_media hdr = media_of("P010_10LE", 160, 90), other = media_of("NV12", 160, 90);
  hdr.primaries = TFCAP_PRIMARIES_BT2020;
  other.interlaced = true, other.orientation = TFCAP_ORIENTATION_TURN_90;
  for (size_t i = 0; i < G_N_ELEMENTS(gpus); i++) {
    hdr.transfer = i % 2 ? TFCAP_TRANSFER_PQ : TFCAP_TRANSFER_HLG, hdr.has_overlays = false;
    check_media(&gpus[i], "scale(80) | tonemap", hdr, "NV12");
    hdr.has_overlays = true;
    check_media(&gpus[i], NULL, hdr, NULL);
    check_media(&gpus[i], i < 4 ? "deinterlace" : "orient", other, i == 2 ? "RGBA" : NULL);
    check_for(&gpus[i], i % 2 ? "blur(2)" : "rotate(30)", "RGBA", NULL);
  }
}

static void add_for_each_gpu(const char *name, GTestDataFunc test) {
  for (size_t i = 0; i < G_N_ELEMENTS(gpus); i++) {
    g_autofree char *path = g_strdup_printf("/nvrtc/%s/sm_%d", name, gpus[i].architecture);
    g_test_add_data_func(path, &gpus[i], test);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/nvrtc/formats", formats);
  g_test_add_func("/nvrtc/users-code", users_code);
  g_test_add_func("/nvrtc/array-inputs", array_inputs);
  g_test_add_func("/nvrtc/shader-helpers", shader_helpers);
  g_test_add_func("/nvrtc/streams", streams);
  add_for_each_gpu("stages", stages);
  add_for_each_gpu("other-methods", other_methods);
  add_for_each_gpu("batches", batches);
  add_for_each_gpu("boxes", boxes);
  return g_test_run();
}
