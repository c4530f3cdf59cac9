#include "device/cuda/nvrtc_library.h"

#include "config.h"
#include "log.h"

#include <dlfcn.h>
#include <stdlib.h>

#define LIBRARY "libnvrtc.so." TFCAP_CUDA_MAJOR

nvrtc_library nvrtc;

/* The toolkit that tfcap was built with comes before the system's search path. */
static void *open_library(void) {
  const char *chosen = g_getenv("TFCAP_NVRTC");
  if (chosen && *chosen) return dlopen(chosen, RTLD_NOW);
  void *library = dlopen(TFCAP_CUDA_LIBDIR "/" LIBRARY, RTLD_NOW);
  return library ? library : dlopen(LIBRARY, RTLD_NOW);
}

static tfcap_status find_calls(void *library) {
  static const struct {
    const char *name;
    void **slot;
  } calls[] = {
#define ROW(name) {"nvrtc" #name, (void **)&nvrtc.name},
      NVRTC_CALLS(ROW)
#undef ROW
  };
  bool found = library;
  for (size_t i = 0; found && i < G_N_ELEMENTS(calls); i++)
    found = (*calls[i].slot = dlsym(library, calls[i].name)) != NULL;
  if (found) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_COMPILE,
              "a kernel has to be compiled, and NVRTC cannot be loaded: %s. Install " LIBRARY
              " of the CUDA toolkit, or name it in TFCAP_NVRTC",
              dlerror());
}

static void find_headers(const char *folder) {
  static const char *const places[] = {"../include", "../../include", "../../cuda_runtime/include"};
  for (size_t i = 0; i < G_N_ELEMENTS(places) && !*nvrtc.header_options; i++) {
    g_autofree char *headers = g_canonicalize_filename(places[i], folder);
    g_autofree char *sample = g_build_filename(headers, "cuda_fp16.h", NULL);
    if (!g_file_test(sample, G_FILE_TEST_EXISTS)) continue;
    nvrtc.header_options[0] = g_strconcat("-I", headers, NULL);
    nvrtc.header_options[1] = g_strconcat("-I", headers, "/cccl", NULL);
  }
}

/* NVRTC opens a second library by its bare name, and would miss it in a folder that the system does
 * not search. A library that is loaded already is found by that name. */
static void open_builtins(const char *folder, int major, int minor) {
  g_autofree char *path = g_strdup_printf("%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
  (void)dlopen(path, RTLD_NOW);
}

static tfcap_status load(void) {
  Dl_info library = {""};
  int major = 0, minor = 0;
  TRY(find_calls(open_library()));
  nvrtc.Version(&major, &minor);
  /* NVRTC's error strings lie in its library, so the address of one tells which file was loaded. */
  dladdr(nvrtc.GetErrorString(NVRTC_SUCCESS), &library);
  g_autofree char *path = realpath(library.dli_fname, NULL);
  g_autofree char *folder = g_path_get_dirname(path ? path : library.dli_fname);
  open_builtins(folder, major, minor);
  find_headers(folder);
  LOG(INFO, "compile", "loaded NVRTC %d.%d from %s", major, minor, folder);
  return TFCAP_OK;
}

tfcap_status nvrtc_load(void) {
  static GMutex lock;
  static bool loaded;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!loaded) TRY(load());
  loaded = true;
  return TFCAP_OK;
}
