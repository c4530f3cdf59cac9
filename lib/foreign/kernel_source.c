#include "foreign/kernel_source.h"

#include "foreign/device_code.h"
#include "foreign/includes.h"
#include "options.h"

#include <string.h>

/* A macro from -D may stand for __device__ too, so it is added as a #define while the file is
 * read. */
static tfcap_status extract(kernel_source *self, const char *const *options, const char *name,
                            bool for_gpu) {
  g_autoptr(GPtrArray) macros = option_values(options, "-D", "--define-macro");
  size_t length = self->text->len;
  for (guint i = 0; i < macros->len; i++) {
    const char *macro = macros->pdata[i], *value = strchr(macro, '=');
    if (value)
      g_string_append_printf(self->text, "\n#define %.*s %s", (int)(value - macro), macro,
                             value + 1);
  }
  TRY(device_code_extract(self->text->str, name, for_gpu, &self->kernels[0], self->notes));
  g_string_truncate(self->text, length);
  return TFCAP_OK;
}

static void prepend_header(GString *text, const char *name) {
  g_autofree char *path = g_strconcat("foreign/", name, NULL);
  g_autofree char *origin = g_strdup_printf("#line 1 \"tfcap/%s\"\n", name);
  g_string_prepend(g_string_prepend(text, embedded_text(path)), origin);
}

tfcap_status kernel_source_init(kernel_source *self, const char *path, const char *text,
                                const char *name, const char *const *options, bool for_gpu) {
  *self = (kernel_source){
      .notes = g_string_new(NULL), .text = g_string_new(NULL), .options = g_ptr_array_new()};
  /* nvcc lets kernels use the constants and constexpr functions that are not marked __device__. */
  g_ptr_array_add(self->options, "-default-device");
  /* The toolkit defines some of standard.cuh's macros again, with a warning for each. */
  g_ptr_array_add(self->options, "--diag-suppress=47");
  for (; options && *options; options++) g_ptr_array_add(self->options, (void *)*options);
  g_ptr_array_add(self->options, NULL);
  const char *const *all_options = (const char *const *)self->options->pdata;

  TRY(includes_expand(path, text, all_options, self->text, self->notes));
  /* complex.cuh is added only for files that include one of these headers, because others often
   * define their own cuComplex. */
  bool has_complex = g_regex_match_simple("#\\s*include\\s*[\"<](cuComplex|cufft|cublas)",
                                          self->text->str, G_REGEX_RAW, 0);
  TRY(extract(self, all_options, name, for_gpu));
  if (has_complex) prepend_header(self->text, "complex.cuh");
  prepend_header(self->text, "standard.cuh");
  self->source = (tfcap_source){sizeof self->source, self->text->str, path,
                                (const char *const *)self->kernels, all_options};
  return TFCAP_OK;
}

void kernel_source_clear(kernel_source *self) {
  if (!self->text) return;
  g_string_free(self->text, TRUE);
  g_string_free(self->notes, TRUE);
  g_ptr_array_unref(self->options);
  g_free(self->kernels[0]);
}
