#include "lang/builtins.h"

#include "lang/directives.h"
#include "lang/pixel_params.h"
#include "lang/stage_code.h"

#include <string.h>

/* The built-in stages of 1.0, whose names no result can have. This list never grows. */
static const char *const reserved[] = {
    "balance", "blur",  "capture",  "convolve", "crop",      "demosaic",  "diff",      "dilate",
    "erode",   "extra", "flip",     "gamma",    "gray",      "histogram", "invert",    "kernel",
    "load",    "lut3d", "mask",     "mean",     "median",    "mix",       "normalize", "overlay",
    "pad",     "pixel", "previous", "regions",  "remap",     "report",    "rotate",    "scale",
    "sharpen", "sobel", "state",    "tensor",   "threshold", "warp",      NULL};

bool stage_gives_way(const stage *self) {
  return self->builtin && !g_strv_contains(reserved, self->info.name);
}

/* The tests parse every built-in stage, so only a broken build can fail here. */
static stage *parse_builtin(const char *text, const char *origin) {
  stage *parsed = NULL;
  if (stage_parse(text, origin, true, &parsed) != TFCAP_OK) g_error("%s", tfcap_last_error());
  return parsed;
}

static void *load_builtin(void *path) { return parse_builtin(embedded_text(path), path); }

tfcap_status stage_from_code(const term *call, stage **out) {
  static const char path[] = "stages/pixel.cu";
  g_autoptr(GString) text = g_string_new(embedded_text(path)), locals = g_string_new(NULL);
  TRY(pixel_declare_params(call, text, locals));
  TRY(stage_parse(text->str, path, true, out));
  stage_insert_code(*out, locals->str, &call->code);
  return TFCAP_OK;
}

static int by_name(const void *a, const void *b) {
  return strcmp((*(const stage *const *)a)->info.name, (*(const stage *const *)b)->info.name);
}

static void *load_builtins(void *unused G_GNUC_UNUSED) {
  g_auto(GStrv) files = embedded_list("stages/");
  GPtrArray *stages = g_ptr_array_new();
  for (GStrv file = files; *file; file++) {
    g_autofree char *path = g_strconcat("stages/", *file, NULL);
    g_ptr_array_add(stages, load_builtin(path));
  }
  g_ptr_array_sort(stages, by_name);
  return stages;
}

const GPtrArray *builtin_stages(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, load_builtins, NULL);
}

stage *builtin_stage(const char *name) {
  stage **each = (stage **)builtin_stages()->pdata;
  while (!g_str_equal((*each)->info.name, name)) each++;
  return *each;
}

stage *overlays_stage(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, load_builtin, "codegen/kernel/overlays.cu");
}

static void *load_regions_of_boxes(void *path) {
  g_autofree char *text = g_strconcat(embedded_text(path), "//!boxes regions\n", NULL);
  return parse_builtin(text, path);
}

stage *regions_of_boxes_stage(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, load_regions_of_boxes, "stages/regions.cu");
}

/* Makes a stage that has nothing but a kind, and is named after that kind. */
static void *make_plain_stage(void *kind) {
  g_autofree char *text =
      g_strdup_printf("//!tfcap 1\n//!stage %s\n//!kind %s\n", (char *)kind, (char *)kind);
  return parse_builtin(text, kind);
}

stage *input_stage(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, make_plain_stage, "input");
}

stage *stack_stage(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, make_plain_stage, "stack");
}

stage *output_stage(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, make_plain_stage, "output");
}

const tfcap_stage *tfcap_builtin_stage(size_t index) {
  const GPtrArray *stages = builtin_stages();
  return index < stages->len ? &((const stage *)stages->pdata[index])->info : NULL;
}
