#include "foreign/kernel_file.h"

#include "files/read.h"
#include "foreign/kernel_source.h"
#include "foreign/tokens.h"

#include <elf.h>
#include <string.h>

#define FATBIN_MAGIC "\x50\xed\x55\xba"

static bool is_host_program(GBytes *content) {
  const Elf64_Ehdr *elf = g_bytes_get_region(content, sizeof *elf, 0, 1);
  return elf && begins_with(content, ELFMAG) && elf->e_machine != EM_CUDA;
}

static bool is_ptx(const char *text) {
  g_auto(tokens) scanned = tokens_scan(text);
  return token_is(&scanned, 0, ".") && token_is(&scanned, 1, "version");
}

static tfcap_status load_ptx(tfcap_device *device, char *text, tfcap_module **out) {
  /* The assembler refuses accents even in comments. */
  for (char *c = text; *c; c++)
    if (*c & 0x80) *c = '?';
  return tfcap_module_load(device, text, strlen(text), out);
}

static tfcap_status compile(tfcap_device *device, const char *path, const char *text,
                            const char *name, const char *const *options, tfcap_module **out) {
  g_auto(kernel_source) prepared = {0};
  bool for_gpu = tfcap_device_backend(device) == TFCAP_BACKEND_CUDA;
  TRY(kernel_source_init(&prepared, path, text, name, options, for_gpu));
  tfcap_status status = tfcap_compile(device, &prepared.source, out);
  if (status != TFCAP_ERROR_COMPILE) return status;
  error_reword("%s%s", tfcap_last_error(), prepared.notes->str);
  return status;
}

/* Sets `*name` to NULL if the module is made for that kernel alone. */
static tfcap_status load_module(tfcap_device *device, const char *path, GBytes *content,
                                const char **name, const char *const *options, tfcap_module **out) {
  size_t bytes = 0;
  const char *data = g_bytes_get_data(content, &bytes);
  if (is_host_program(content))
    return FAIL(TFCAP_ERROR_INVALID, "it is a program or object for the host, not a cubin");
  if (begins_with(content, ELFMAG) || begins_with(content, FATBIN_MAGIC))
    return tfcap_module_load(device, data, bytes, out);

  /* NVRTC counts a final zero byte as part of its PTX, so a saved file may end in one. */
  if (bytes && !data[bytes - 1]) bytes--;
  if (!bytes) return FAIL(TFCAP_ERROR_INVALID, "the file is empty");
  if (memchr(data, 0, bytes))
    return FAIL(TFCAP_ERROR_INVALID, "it is not UTF-8 text, a cubin or a fatbin");
  g_autofree char *text = clean_text(data, (gssize)bytes);
  if (is_ptx(text)) return load_ptx(device, text, out);
  if (g_regex_match_simple("\\.(ptx|cubin|fatbin)$", path, G_REGEX_RAW, 0))
    return FAIL(TFCAP_ERROR_INVALID, "it does not begin as PTX, a cubin or a fatbin does");
  return compile(device, path, text, g_steal_pointer(name), options, out);
}

tfcap_status kernel_file_load(tfcap_device *device, const char *path, GBytes *content,
                              const char *name, const char *const *options, tfcap_module **module,
                              tfcap_function **function) {
  g_autoptr(tfcap_module) loaded = NULL;
  *module = NULL;
  *function = NULL;
  TRY_AT(load_module(device, path, content, &name, options, &loaded), "%s", path);
  TRY_AT(tfcap_module_function(loaded, name, function), "%s", path);
  *module = g_steal_pointer(&loaded);
  return TFCAP_OK;
}
