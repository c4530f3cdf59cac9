#include "device/cuda/nvrtc_compile.h"

#include "config.h"
#include "device/cuda/nvrtc_library.h"

static void program_clear(nvrtcProgram *program) { nvrtc.DestroyProgram(program); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(nvrtcProgram, program_clear)

/* The id names the toolkit that tfcap was built with, and not the NVRTC that is loaded, because a
 * warm cache has to work without NVRTC. */
char *nvrtc_id(int architecture) {
  return g_strdup_printf("tfcap " TFCAP_VERSION " cuda " TFCAP_CUDA " sm_%d", architecture);
}

/* The newest architecture that NVRTC knows and the GPU can run. */
static int nearest_known(int architecture) {
  int count = 0, nearest = 0;
  nvrtc.GetNumSupportedArchs(&count);
  g_autofree int *known = g_new0(int, (size_t)count);
  nvrtc.GetSupportedArchs(known);
  for (int i = 0; i < count; i++)
    if (known[i] <= architecture) nearest = MAX(nearest, known[i]);
  return nearest;
}

static tfcap_status compile_failure(nvrtcProgram program, nvrtcResult result) {
  size_t bytes = 0;
  nvrtc.GetProgramLogSize(program, &bytes);
  g_autofree char *log = g_malloc0(bytes + 1);
  nvrtc.GetProgramLog(program, log);
  return FAIL(TFCAP_ERROR_COMPILE, "the kernel does not compile:\n%s",
              *log ? g_strchomp(log) : nvrtc.GetErrorString(result));
}

tfcap_status nvrtc_compile(const tfcap_source *source, int architecture, binary *out) {
  TRY(nvrtc_load());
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
  for (char **option = nvrtc.header_options; *option; option++) g_ptr_array_add(options, *option);

  /* GPUs before sm_70 lack __grid_constant__, which only saves a copy of a kernel's arguments. It
   * is emptied in the text, because NVRTC's built-in header would override a -D option. */
  g_autofree char *text = g_strconcat(
      target < 70 ? "#undef __grid_constant__\n#define __grid_constant__\n#line 1\n" : "",
      source->text, NULL);
  g_auto(nvrtcProgram) program = NULL;
  nvrtcResult result = nvrtc.CreateProgram(&program, text, source->name, 0, NULL, NULL);
  for (const char *const *name = source->kernels; *name && result == NVRTC_SUCCESS; name++)
    result = nvrtc.AddNameExpression(program, *name);
  if (result == NVRTC_SUCCESS)
    result = nvrtc.CompileProgram(program, (int)options->len, (const char *const *)options->pdata);
  if (result != NVRTC_SUCCESS) return compile_failure(program, result);

  size_t bytes = 0;
  (native ? nvrtc.GetCUBINSize : nvrtc.GetPTXSize)(program, &bytes);
  char *image = g_malloc(bytes);
  (native ? nvrtc.GetCUBIN : nvrtc.GetPTX)(program, image);
  out->image = g_bytes_new_take(image, bytes);

  g_autoptr(GStrvBuilder) symbols = g_strv_builder_new();
  for (const char *const *name = source->kernels; *name; name++) {
    const char *symbol = *name;
    nvrtc.GetLoweredName(program, *name, &symbol);
    g_strv_builder_add(symbols, symbol);
  }
  out->symbols = g_strv_builder_end(symbols);
  return TFCAP_OK;
}
