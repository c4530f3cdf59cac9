#include "runtime/planning.h"

#include "codegen/build.h"
#include "codegen/dot.h"
#include "device/device.h"
#include "ir/infer.h"
#include "log.h"

bool planning_is_tuned(void) { return g_strcmp0(g_getenv("TFCAP_TUNED_KERNELS"), "0") != 0; }

/* Fails unless the output has the size and the format that `asked` states. */
static tfcap_status check_output(const ir *inferred, const port *output, const tfcap_media *asked) {
  const char *name = program_output(inferred->program, output->output_index)->name;
  const tfcap_media *made = &output->output.info;
  g_autofree char *which = name ? g_strdup_printf("the output '%s'", name) : g_strdup("the output");
  if (name && made->batch)
    return FAIL(TFCAP_ERROR_INVALID,
                "%s is a batch of pictures, which only the main output can be; end it with grid or "
                "tensor, or pick an item",
                which);
  if ((asked->width && asked->width != made->width) ||
      (asked->height && asked->height != made->height))
    return FAIL(TFCAP_ERROR_INVALID, "the graph gives %dx%d, and %s is %dx%d", made->width,
                made->height, which, asked->width, asked->height);
  if (asked->format && !g_str_equal(asked->format, made->format))
    return FAIL(TFCAP_ERROR_INVALID, "the graph gives an array of %s, and %s is %s", made->format,
                which, asked->format);
  return TFCAP_OK;
}

static tfcap_status infer(ir *out, tfcap_program *program, const tfcap_filter_config *config,
                          bool unsized) {
  g_auto(request) asked = {0};
  TRY(ir_infer_config(out, program, config, unsized));
  /* Inference changes its own copy of the request, and the outputs have to match the original. */
  TRY(request_init(&asked, program, config));
  for (int i = DEFAULT_OUTPUT; i < (int)out->ports->len; i++) {
    port *each = ir_port(out, i);
    if (each->kind != TFCAP_PORT_OUTPUT) continue;
    each->unused = config->reports_only && each->output_index == 0;
    TRY(check_output(out, each,
                     request_output(&asked, each->output_index, each->step->batch.kind)));
  }
  return TFCAP_OK;
}

/* A graph such as `scale | pad(2, 2, 2, 2)` never gives the size that its `scale` is asked for. So
 * if inference with the outputs' sizes fails, it is tried again without them, and the graph is
 * accepted if it gives those sizes by itself. */
static tfcap_status infer_for_outputs(ir *out, tfcap_program *program,
                                      const tfcap_filter_config *config) {
  const tfcap_status status = infer(out, program, config, false);
  if (status == TFCAP_OK) return status;
  g_autofree char *error = g_strdup(tfcap_last_error());
  const tfcap_location found = tfcap_last_error_location();
  ir_clear(out);
  if (infer(out, program, config, true) == TFCAP_OK) return TFCAP_OK;
  error_set_at(found, "%s", error);
  return status;
}

tfcap_status planning_make(plan *out, const tfcap_device *device, tfcap_program *program,
                           const tfcap_filter_config *config) {
  TRY(infer_for_outputs(&out->ir, program, config));
  plan_build(out, (plan_options){!config->unfused, planning_is_tuned(), device->shared_bytes,
                                 device->argument_bytes});
  return TFCAP_OK;
}

void planning_log(const plan *planned, unsigned depth) {
  if (!log_is_wanted(TFCAP_LOG_INFO)) return;
  const port *output = ir_port(&planned->ir, DEFAULT_OUTPUT);
  g_autofree char *from = media_to_text(port_media(ir_port(&planned->ir, DEFAULT_INPUT))),
                  *to = media_to_text(port_media(output));
  size_t scratch = 0;
  for (int i = 0; i < (int)planned->scratch->len; i++)
    scratch += buffer_at(planned->scratch, i)->bytes;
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
