/* Modules and their functions. Threads that ask for the same source share one compile. */
#include "device/cache.h"
#include "kernel_name.h"
#include "log.h"

#include <elf.h>
#include <string.h>

struct tfcap_module {
  tfcap_device *device;
  int refs;
  char *key;    /* The cache key, or NULL for a module that was loaded from an image. */
  void *handle; /* NULL while it is being compiled. */
  GStrv kernels, symbols;
  GHashTable *functions; /* By symbol. */
};

void binary_clear(binary *self) {
  g_clear_pointer(&self->image, g_bytes_unref);
  g_clear_pointer(&self->symbols, g_strfreev);
}

static tfcap_module *module_new(tfcap_device *device) {
  tfcap_module *module = g_new0(tfcap_module, 1);
  module->device = tfcap_device_ref(device);
  module->refs = 1;
  module->functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, function_free);
  return module;
}

tfcap_module *tfcap_module_ref(tfcap_module *module) {
  if (!module) return NULL;
  g_mutex_lock(&module->device->lock);
  module->refs++;
  g_mutex_unlock(&module->device->lock);
  return module;
}

void tfcap_module_unref(tfcap_module *module) {
  if (!module) return;
  tfcap_device *device = module->device;
  g_mutex_lock(&device->lock);
  bool last = --module->refs == 0;
  if (last && module->key) {
    g_hash_table_remove(device->modules, module->key);
    g_cond_broadcast(&device->compiled);
  }
  g_mutex_unlock(&device->lock);
  if (!last) return;

  if (module->handle) device->ops->module_unload(device, module->handle);
  g_hash_table_unref(module->functions);
  g_strfreev(module->kernels);
  g_strfreev(module->symbols);
  g_free(module->key);
  g_free(module);
  tfcap_device_unref(device);
}

static tfcap_status source_key(tfcap_device *device, const tfcap_source *source, char **out) {
  g_mutex_lock(&device->lock);
  tfcap_status status =
      device->compiler_id ? TFCAP_OK : device->ops->compiler_id(device, &device->compiler_id);
  g_mutex_unlock(&device->lock);
  if (status == TFCAP_OK) *out = cache_key(device->compiler_id, source);
  return status;
}

/* Returns the module of `key`, or one without a handle that the caller is to compile. */
static tfcap_module *claim(tfcap_device *device, const char *key) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  tfcap_module *module = NULL;
  while ((module = g_hash_table_lookup(device->modules, key)) && !module->handle)
    g_cond_wait(&device->compiled, &device->lock);
  if (module) {
    module->refs++;
    return module;
  }
  module = module_new(device);
  module->key = g_strdup(key);
  g_hash_table_insert(device->modules, module->key, module);
  return module;
}

static const char *title_of(const tfcap_source *source) {
  return *source->kernels ? *source->kernels : source->name;
}

static tfcap_status build(tfcap_module *module, const tfcap_source *source) {
  tfcap_device *device = module->device;
  g_auto(binary) code = {0};
  void *handle = NULL;
  const gint64 start = g_get_monotonic_time();
  bool cached = cache_read(module->key, &code) &&
                device->ops->module_load(device, code.image, &handle) == TFCAP_OK;
  if (!cached) {
    binary_clear(&code);
    TRY(device->ops->compile(device, source, &code));
    TRY(device->ops->module_load(device, code.image, &handle));
    cache_write(module->key, &code);
  }
  LOG(INFO, "compile", "%s %s (%.12s) in %" G_GINT64_FORMAT " ms",
      cached ? "cache hit: loaded" : "compiled", title_of(source), module->key,
      (g_get_monotonic_time() - start) / 1000);
  g_mutex_lock(&device->lock);
  device->counters.cache_hits += cached;
  device->counters.compiles += !cached;
  module->handle = handle;
  module->kernels = g_strdupv((char **)source->kernels);
  module->symbols = g_steal_pointer(&code.symbols);
  g_cond_broadcast(&device->compiled);
  g_mutex_unlock(&device->lock);
  return TFCAP_OK;
}

tfcap_status tfcap_compile(tfcap_device *device, const tfcap_source *given, tfcap_module **out) {
  static const char *const none[] = {NULL};
  REQUIRE(out);
  *out = NULL;
  REQUIRE(device);
  SIZED_READ(tfcap_source, source, given);
  REQUIRE(source.text);
  if (!source.name) source.name = "source";
  if (!source.kernels) source.kernels = none;
  if (!source.options) source.options = none;

  g_autofree char *key = NULL;
  TRY(source_key(device, &source, &key));
  g_autoptr(tfcap_module) module = claim(device, key);
  if (module->handle)
    LOG(DEBUG, "compile", "%s (%.12s) is loaded already", title_of(&source), key);
  else
    TRY(build(module, &source));
  *out = g_steal_pointer(&module);
  return TFCAP_OK;
}

/* The driver is given no length, and would read past the end of an image that was cut short. */
static bool is_cut_short(const void *image, size_t bytes) {
  Elf64_Ehdr elf = {{0}};
  struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
  } fatbin = {0};
  memcpy(&elf, image, MIN(bytes, sizeof elf));
  memcpy(&fatbin, image, MIN(bytes, sizeof fatbin));
  if (fatbin.magic == 0xba55ed50)
    return bytes < sizeof fatbin || bytes < fatbin.header_bytes + fatbin.body_bytes;
  return memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 &&
         (bytes < sizeof elf || bytes < elf.e_shoff + (size_t)elf.e_shnum * elf.e_shentsize ||
          bytes < elf.e_phoff + (size_t)elf.e_phnum * elf.e_phentsize);
}

tfcap_status tfcap_module_load(tfcap_device *device, const void *image, size_t bytes,
                               tfcap_module **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(device);
  REQUIRE(image);
  TRY(device_need_gpu(device, "PTX, a cubin or a fatbin"));
  if (is_cut_short(image, bytes)) return FAIL(TFCAP_ERROR_INVALID, "the image is cut short");
  /* PTX has to end in a zero byte, which a GString adds. */
  g_autoptr(GBytes) copy = g_string_free_to_bytes(g_string_new_len(image, (gssize)bytes));
  g_autoptr(tfcap_module) module = module_new(device);
  TRY(device->ops->module_load(device, copy, &module->handle));
  TRY(device->ops->module_symbols(device, module->handle, &module->symbols));
  module->kernels = g_new0(char *, g_strv_length(module->symbols) + 1);
  for (size_t i = 0; module->symbols[i]; i++)
    module->kernels[i] = kernel_name_of_symbol(module->symbols[i]);
  *out = g_steal_pointer(&module);
  return TFCAP_OK;
}

static const char *symbol_of(const tfcap_module *module, const char *name) {
  for (size_t i = 0; module->kernels[i]; i++)
    if (g_str_equal(module->kernels[i], name)) return module->symbols[i];
  return name;
}

static tfcap_status find_symbol(const tfcap_module *module, const char *name, const char **out) {
  bool loaded = !module->key;
  size_t index = 0;
  if (name && !loaded) {
    *out = symbol_of(module, name);
  } else if (name && g_strv_contains((const char *const *)module->symbols, name)) {
    *out = name;
  } else {
    TRY(kernel_name_choose(module->kernels, loaded ? module->symbols : NULL, name, &index));
    *out = module->symbols[index];
  }
  return TFCAP_OK;
}

tfcap_status tfcap_module_function(tfcap_module *module, const char *name, tfcap_function **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(module);
  const char *symbol = NULL;
  TRY(find_symbol(module, name, &symbol));
  tfcap_device *device = module->device;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  *out = g_hash_table_lookup(module->functions, symbol);
  if (*out) return TFCAP_OK;
  g_autoptr(tfcap_function) function = function_new(device, module);
  TRY_AT(device->ops->function_find(device, module->handle, symbol, function), "kernel '%s'",
         name ? name : symbol);
  *out = g_steal_pointer(&function);
  g_hash_table_insert(module->functions, g_strdup(symbol), *out);
  return TFCAP_OK;
}

tfcap_status tfcap_function_wrap(tfcap_device *device, struct CUkern_st *kernel,
                                 tfcap_function **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(device);
  REQUIRE(kernel);
  TRY(device_need_gpu(device, "a kernel compiled by nvcc"));
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  *out = g_hash_table_lookup(device->wrapped, kernel);
  if (*out) return TFCAP_OK;
  g_autoptr(tfcap_function) function = function_new(device, NULL);
  TRY(device->ops->function_wrap(device, kernel, function));
  *out = g_steal_pointer(&function);
  g_hash_table_insert(device->wrapped, kernel, *out);
  return TFCAP_OK;
}
