/* Generated kernels compile for the oldest and the newest tested GPU, on a machine without one. */
#include "device/cuda/nvrtc_compile.h"
#include "filter/planned.h"
#include "runtime/code.h"

#include <glib/gstdio.h>

static void check_source(const char *text, const char *name) {
  static const int architectures[] = {75, 90};
  tfcap_source source = {sizeof source, text, "tfcap", (const char *[]){name, NULL},
                         KERNEL_OPTIONS};
  for (size_t a = 0; a < G_N_ELEMENTS(architectures); a++) {
    g_auto(binary) code = {0};
    assert_ok(nvrtc_compile(&source, architectures[a], &code));
    g_assert_cmpmem(g_bytes_get_data(code.image, NULL), 4, "\177ELF", 4);
  }
}

static void check_compiles(const char *text, const char *from, const char *to) {
  g_auto(plan) planned = {0};
  make_plan(&planned, text, media_of(from, 160, 90), to, true);
  for (int k = 0; k < (int)planned.kernels->len; k++) {
    const kernel *each = plan_kernel(&planned, k);
    if (each->source) check_source(each->source, each->name);
  }
}

static void formats(void) {
  for (size_t i = 0; tfcap_format_name(i + 1); i++)
    if (!format_find(tfcap_format_name(i))->mosaic)
      check_compiles("pixel{}", tfcap_format_name(i), tfcap_format_name(i + 1));
  check_compiles("scale(9, 9)", "NV12", "NV12");
  check_compiles("scale(9, 9)", "v210", "NV12");
  check_compiles("scale(9, 9)", "v210", "v210");
  check_compiles("scale(9, 9)", "YUY2", "YUY2");
  check_compiles("scale(9, 9, antialias=false)", "NV12", "NV12");
  check_compiles(NULL, "NV12", "v210");
}

static void stages(void) {
  g_autofree char *examples = g_test_build_filename(G_TEST_DIST, "..", "docs", "examples", NULL),
                  *before = g_get_current_dir(), *mover = fixed_source("move"),
                  *ferry = fixed_source("ferry");
  const tfcap_stage *builtin = NULL;
  g_assert_no_errno(g_chdir(examples));
  /* Those that take audio generate no code. */
  for (size_t i = 0; (builtin = tfcap_builtin_stage(i)); i++)
    if (!strstr(builtin->example, "format=float32")) check_compiles(builtin->example, "NV12", NULL);
  g_assert_no_errno(g_chdir(before));
  check_source(mover, "tfcap_move");
  check_source(ferry, "tfcap_ferry");
  check_compiles("blur(2) | pixel{ c.r = 1 - c.r; } | scale(9, 9)", "NV12", "RGBA");
  check_compiles("scale(9, 9, nearest) | scale(8, 8, bicubic) | scale(7, 7, lanczos, false)", "RGB",
                 "NV12");
}

static void users_code(void) {
  static const char *const examples[] = {"vignette", "pixelate", "transpose", "flatfield"};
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

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/nvrtc/formats", formats);
  g_test_add_func("/nvrtc/users-code", users_code);
  g_test_add_func("/nvrtc/stages", stages);
  return g_test_run();
}
