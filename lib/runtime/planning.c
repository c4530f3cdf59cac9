#include "runtime/planning.h"

#include "codegen/build.h"
#include "codegen/dot.h"
#include "device/device.h"
#include "ir/infer.h"
#include "log.h"

bool planning_is_tuned(void) { return g_strcmp0(g_getenv("TFCAP_TUNED_KERNELS"), "0") != 0; }

/* `wanted` is what the stages are told, and `output` what has to come out. */
static tfcap_status infer(ir *out, tfcap_program *program, const tfcap_media *input,
                          const tfcap_media *wanted, const tfcap_media *output) {
  TRY(ir_infer(out, program, input, wanted));
  const tfcap_media *made = &ir_port(out, DEFAULT_OUTPUT)->output.info;
  if ((output->width && output->width != made->width) ||
      (output->height && output->height != made->height))
    return FAIL(TFCAP_ERROR_INVALID, "the graph gives %dx%d, and the output is %dx%d", made->width,
                made->height, output->width, output->height);
  if (output->format && !g_str_equal(output->format, made->format))
    return FAIL(TFCAP_ERROR_INVALID, "the graph gives an array of %s, and the output is %s",
                made->format, output->format);
  return TFCAP_OK;
}

/* A graph such as `scale | pad(2, 2, 2, 2)` never gives the size that its `scale` is told. It still
 * suits an output of the size that it gives when it is told none. */
static tfcap_status infer_for_output(ir *out, tfcap_program *program, const tfcap_media *input,
                                     const tfcap_media *output) {
  const tfcap_status status = infer(out, program, input, output, output);
  if (status == TFCAP_OK || (!output->width && !output->height)) return status;
  g_autofree char *error = g_strdup(tfcap_last_error());
  const tfcap_location found = tfcap_last_error_location();
  tfcap_media unsized = *output;
  unsized.width = unsized.height = 0;
  unsized.pixel_aspect = 0;
  ir_clear(out);
  if (infer(out, program, input, &unsized, output) == TFCAP_OK) return TFCAP_OK;
  error_set_at(found, "%s", error);
  return status;
}

tfcap_status planning_make(plan *out, const tfcap_device *device, tfcap_program *program,
                           const tfcap_filter_config *config) {
  tfcap_media output = {sizeof output};
  if (config->output) TRY(sized_read(&output, sizeof output, config->output, "tfcap_media"));
  TRY(infer_for_output(&out->ir, program, config->input, &output));
  ir_port(&out->ir, DEFAULT_OUTPUT)->unused = config->reports_only;
  plan_build(out, (plan_options){!config->unfused, planning_is_tuned(), device->shared_bytes});
  return TFCAP_OK;
}

void planning_log(const plan *planned, unsigned depth) {
  if (!log_is_wanted(TFCAP_LOG_INFO)) return;
  const port *output = ir_port(&planned->ir, DEFAULT_OUTPUT);
  g_autofree char *from = media_to_text(port_media(ir_port(&planned->ir, DEFAULT_INPUT))),
                  *to = media_to_text(port_media(output));
  size_t scratch = 0;
  for (guint i = 0; i < planned->scratch_bytes->len; i++)
    scratch += g_array_index(planned->scratch_bytes, size_t, i);
  LOG(INFO, "filter",
      "from %s to %s, with %u frames in flight and %zu bytes of scratch memory each", from,
      output->unused ? "reports only" : to, depth, scratch);
  for (int k = 0; k < (int)planned->dispatches->len; k++) {
    const dispatch *which = plan_dispatch(planned, k);
    g_autofree char *work = dispatch_to_text(planned, which);
    LOG(DEBUG, "filter", "%s %d of %u: %s",
        class_of(dispatch_root(planned, which))->has_code ? "kernel" : "copy", k + 1,
        planned->dispatches->len, work);
  }
}
