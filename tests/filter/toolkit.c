/* NVRTC as a library that may be absent, or know other GPUs. */
#include "config.h"
#include "device/cuda/nvrtc_compile.h"
#include "filter/planned.h"

#include <gio/gio.h>

static const char *const none[] = {NULL};

static void its_absence_is_named(void) {
  if (in_parent_of_subprocess()) return;
  const tfcap_source source = {sizeof source, "__global__ void k() {}", "k.cu", none, none};
  g_autofree char *loaded = NULL;
  g_auto(binary) code = {0};
  g_assert_true(g_file_get_contents("/proc/self/maps", &loaded, NULL, NULL));
  g_assert_null(strstr(loaded, "libnvrtc"));
  g_setenv("TFCAP_NVRTC", "libabsent.so", TRUE);
  assert_fails(nvrtc_compile(&source, 75, &code), TFCAP_ERROR_COMPILE,
               "*NVRTC cannot be loaded: libabsent.so*Install libnvrtc.so.1*");
  g_unsetenv("TFCAP_NVRTC");
  assert_ok(nvrtc_compile(&source, 75, &code));
}

/* The first process fills the cache, and the second has no NVRTC. */
static void a_warm_cache_needs_none(tfcap_device *device) {
  if (g_getenv("TFCAP_TEST_STEP")) {
    const frame *in = frame_new(media_of("RGBA", 20, 9), 0, 1);
    const frame *out =
        run_graph(device, "flip | flip(vertical) | rotate(180)", in, in->media, DEFAULTS);
    assert_picture(out, frame_decode(in), 0.01);
    return;
  }
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_subprocess_launcher_setenv(launcher, "TFCAP_TEST_STEP", "1", TRUE);
  g_subprocess_launcher_setenv(launcher, "TFCAP_CACHE_DIR", test_folder(), TRUE);
  for (int step = 0; step < 2; step++) {
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawn(launcher, NULL, program, "-p", g_test_get_path(), NULL);
    g_assert_true(g_subprocess_wait_check(process, NULL, NULL));
    g_subprocess_launcher_setenv(launcher, "TFCAP_NVRTC", "libabsent.so", TRUE);
  }
}

/* CUDA 12 still knows a GTX 1080, and CUDA 13 does not. */
static void an_old_gpu_compiles_or_is_named(void) {
  static const char *const graphs[] = {"blur(2) | scale(64, 36) | invert",
                                       "histogram | report; median", "tensor(nchw, float16)"};
  for (size_t g = 0; g < G_N_ELEMENTS(graphs); g++) {
    g_auto(plan) planned = {0};
    make_plan(&planned, graphs[g], media_of("NV12", 160, 90), NULL, USUAL_OPTIONS);
    for (guint i = 0; i < planned.dispatches->len * NUM_ENTRIES; i++) {
      const char *text =
          plan_dispatch(&planned, (int)i / NUM_ENTRIES)->kernels[i % NUM_ENTRIES].text;
      const tfcap_source source = {sizeof source, text, "tfcap", none, KERNEL_OPTIONS(true)};
      g_auto(binary) code = {0};
      if (text && g_str_equal(TFCAP_CUDA_MAJOR, "12"))
        assert_ok(nvrtc_compile(&source, 61, &code));
      else if (text)
        assert_fails(nvrtc_compile(&source, 61, &code), TFCAP_ERROR_UNSUPPORTED,
                     "this CUDA toolkit is too new for a GPU of sm_61");
    }
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/toolkit/its-absence-is-named", its_absence_is_named);
  g_test_add_func("/toolkit/an-old-gpu-compiles-or-is-named", an_old_gpu_compiles_or_is_named);
  add_gpu_test("a-warm-cache-needs-none", a_warm_cache_needs_none);
  return g_test_run();
}
