#include "ir/implicit.h"

#include "ir/infer_stage.h"
#include "lang/builtins.h"

#include <math.h>

static void set_number(step *added, const char *param, double number) {
  *added->values[stage_find_param(step_stage(added), param)].numbers = number;
}

static void set_choice(step *added, const char *param, const char *choice) {
  const stage *def = step_stage(added);
  set_number(added, param,
             param_find_choice(stage_param(def, (guint)stage_find_param(def, param)), choice));
}

static tfcap_status follow(const ir *self, step *added, const step **last) {
  TRY(infer_stage(self, added));
  *last = ir_step(self, added->result);
  return TFCAP_OK;
}

/* Whether the picture needs a letterbox. One that misses the wanted shape by less than a pixel has
 * only been rounded. */
static bool needs_bars(const value_type *picture, const tfcap_media *wanted) {
  if (!wanted->width || !wanted->height || !(wanted->pixel_aspect > 0)) return false;
  const double shape =
      picture->width * picture->pixel_aspect / (picture->height * wanted->pixel_aspect);
  return fmin(fabs(wanted->width - wanted->height * shape),
              fabs(wanted->height - wanted->width / shape)) >= 1;
}

/* Empty graph text stands for one plain `scale`. This replaces that step if the output also needs a
 * demosaic or a letterbox. */
static tfcap_status convert_without_graph(ir *self, tfcap_media *wanted, const step **last) {
  const step *input = ir_step(self, (*last)->source);
  const pixel_format *format = wanted->format ? format_find(wanted->format) : NULL;
  const bool demosaics = input->type.mosaic && format && format->family != FAMILY_GRAY;
  const bool bars = needs_bars(&input->type, wanted);
  const value_type *scaled_type = &(*last)->type;
  if (input->type.mosaic && format && format->mosaic &&
      (bars || scaled_type->width != input->type.width ||
       scaled_type->height != input->type.height))
    return FAIL(TFCAP_ERROR_INVALID,
                "scaling a Bayer picture would mix its colours; ask for RGB or Y'CbCr");
  if (!demosaics && !bars) return TFCAP_OK;
  if (demosaics)
    TRY(follow(self, ir_add_step(self, builtin_stage("demosaic"), input->result), &input));
  step *scaled = ir_add_step(self, builtin_stage("scale"), input->result);
  scaled->wanted = wanted;
  if (bars) set_choice(scaled, "fit", "letterbox");
  return follow(self, scaled, last);
}

tfcap_status infer_tonemap(const ir *self, step *added, light wanted) {
  set_number(added, "target", transfer_peak(wanted.transfer));
  set_number(added, "transfer", wanted.transfer);
  set_number(added, "primaries", wanted.primaries);
  return infer_stage(self, added);
}

static tfcap_status convert_light(ir *self, const tfcap_media *output, const step **last) {
  const light own = light_complete((*last)->type.light, false);
  light wanted = {output->transfer, output->primaries};
  TRY(light_check(wanted));
  if (!wanted.transfer) wanted.transfer = own.transfer;
  if (!wanted.primaries) wanted.primaries = own.primaries;
  if (light_matches(own, wanted)) return TFCAP_OK;
  step *mapped = ir_add_step(self, builtin_stage("tonemap"), (*last)->result);
  TRY(infer_tonemap(self, mapped, wanted));
  *last = ir_step(self, mapped->result);
  return TFCAP_OK;
}

tfcap_status add_implicit_steps(ir *self, tfcap_media *wanted, const step **last) {
  if (!tfcap_program_label(self->program, 0) && !tfcap_program_keeps_input(self->program))
    TRY(convert_without_graph(self, wanted, last));
  return convert_light(self, wanted, last);
}

tfcap_status add_overlays_step(ir *self) {
  const step *input = ir_step(self, 0);
  if (!input->type.data.info.has_overlays) return TFCAP_OK;
  if (!input->type.data.format || input->type.mosaic)
    return FAIL(TFCAP_ERROR_INVALID, "overlays cannot be drawn into an array or a Bayer picture");
  return follow(self, ir_add_step(self, overlays_stage(), 0), &self->overlays);
}
