#include "device/cuda/nvrtc_compile.h"

#include "config.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>

static void program_clear(nvrtcProgram *program) { nvrtcDestroyProgram(program); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(nvrtcProgram, program_clear)

char *nvrtc_id(int architecture) {
  int major = 0, minor = 0;
  nvrtcVersion(&major, &minor);
  return g_strdup_printf("tfcap " TFCAP_VERSION " nvrtc %d.%d sm_%d", major, minor, architecture);
}

/* The newest architecture that NVRTC knows and the GPU can run. */
static int nearest_known(int architecture) {
  int count = 0, nearest = 0;
  nvrtcGetNumSupportedArchs(&count);
  g_autofree int *known = g_new0(int, (size_t)count);
  nvrtcGetSupportedArchs(known);
  for (int i = 0; i < count; i++)
    if (known[i] <= architecture) nearest = MAX(nearest, known[i]);
  return nearest;
}

/* The options that name the headers of the toolkit that the loaded NVRTC belongs to. */
static void *find_toolkit_headers(void *unused G_GNUC_UNUSED) {
  static const char *const places[] = {"../include", "../../include", "../../cuda_runtime/include"};
  static char *options[3];
  Dl_info library;
  /* The text of an error lies in the library, whereas a function's address may be a stub of ours. */
  if (!dladdr(nvrtcGetErrorString(NVRTC_SUCCESS), &library)) return options;
  g_autofree char *path = realpath(library.dli_fname, NULL);
  g_autofree char *folder = g_path_get_dirname(path ? path : library.dli_fname);
  for (size_t i = 0; i < G_N_ELEMENTS(places) && !*options; i++) {
    g_autofree char *headers = g_canonicalize_filename(places[i], folder);
    g_autofree char *sample = g_build_filename(headers, "cuda_fp16.h", NULL);
    if (!g_file_test(sample, G_FILE_TEST_EXISTS)) continue;
    options[0] = g_strconcat("-I", headers, NULL);
    options[1] = g_strconcat("-I", headers, "/cccl", NULL);
  }
  return options;
}

static tfcap_status compile_failure(nvrtcProgram program, nvrtcResult result) {
  size_t bytes = 0;
  nvrtcGetProgramLogSize(program, &bytes);
  g_autofree char *log = g_malloc0(bytes + 1);
  nvrtcGetProgramLog(program, log);
  return FAIL(TFCAP_ERROR_COMPILE, "the kernel does not compile:\n%s",
              *log ? g_strchomp(log) : nvrtcGetErrorString(result));
}

tfcap_status nvrtc_compile(const tfcap_source *source, int architecture, binary *out) {
  int target = nearest_known(architecture);
  if (!target)
    return FAIL(TFCAP_ERROR_UNSUPPORTED, "this CUDA toolkit is too new for a GPU of sm_%d",
                architecture);
  /* For a GPU newer than the toolkit, the driver finishes the job from PTX. */
  bool native = target == architecture;
  g_autofree char *target_option =
      g_strdup_printf("-arch=%s_%d", native ? "sm" : "compute", target);
  g_autoptr(GPtrArray) options = g_ptr_array_new();
  g_ptr_array_add(options, target_option);
  g_ptr_array_add(options, "--diag-error=940"); /* A function that forgets to return its value. */
  for (const char *const *option = source->options; *option; option++)
    g_ptr_array_add(options, (void *)*option);
  static GOnce headers = G_ONCE_INIT;
  for (char **option = g_once(&headers, find_toolkit_headers, NULL); *option; option++)
    g_ptr_array_add(options, *option);

  g_auto(nvrtcProgram) program = NULL;
  nvrtcResult result = nvrtcCreateProgram(&program, source->text, source->name, 0, NULL, NULL);
  for (const char *const *name = source->kernels; *name && result == NVRTC_SUCCESS; name++)
    result = nvrtcAddNameExpression(program, *name);
  if (result == NVRTC_SUCCESS)
    result = nvrtcCompileProgram(program, (int)options->len, (const char *const *)options->pdata);
  if (result != NVRTC_SUCCESS) return compile_failure(program, result);

  size_t bytes = 0;
  (native ? nvrtcGetCUBINSize : nvrtcGetPTXSize)(program, &bytes);
  char *image = g_malloc(bytes);
  (native ? nvrtcGetCUBIN : nvrtcGetPTX)(program, image);
  out->image = g_bytes_new_take(image, bytes);

  g_autoptr(GStrvBuilder) symbols = g_strv_builder_new();
  for (const char *const *name = source->kernels; *name; name++) {
    const char *symbol = *name;
    nvrtcGetLoweredName(program, *name, &symbol);
    g_strv_builder_add(symbols, symbol);
  }
  out->symbols = g_strv_builder_end(symbols);
  return TFCAP_OK;
}
