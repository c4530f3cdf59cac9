#include "ir/properties.h"

#include "ir/expressions.h"
#include "ir/transform.h"
#include "lang/stage_names.h"

#include <math.h>

/* A source has no input to inherit from, so it gets the colour coding of `in`. Its light, pixel
 * aspect and orientation stay unset. A stage that combines it with a stream's picture takes them
 * from that picture. */
void inherit_properties(const ir *self, step *made) {
  const stage *def = step_stage(made);
  const value_type *from =
      def->class->is_source ? &ir_step(self, 0)->type : input_type(self, made, 0);
  value_type *own = &made->type;
  own->color = from->color;
  own->light = (light){0};
  own->has_alpha |= made->loops_alpha;
  for (int i = 0; i < stage_count_pictures(def); i++) {
    const value_type *input = input_type(self, made, i);
    if (i == 0 || (!own->light.transfer && input->light.transfer)) {
      own->light = input->light;
      own->pixel_aspect = input->pixel_aspect;
      own->orientation = input->orientation;
    }
    light_include(&own->light, input->light);
    if (i > 0 && !stage_is(def, STAGE_PIXEL)) continue;
    own->has_alpha |= input->has_alpha;
    own->makes_alpha |= input->makes_alpha;
  }
}

/* A move that keeps rows and columns level, though it may swap them. */
typedef struct {
  double m[9];
  bool swaps;
} upright_move;

/* A matrix that is a parameter can change with every frame, so it never counts as upright. */
static bool find_upright_move(const ir *self, const step *moving, upright_move *out) {
  const term *transform = step_stage(moving)->transform;
  if ((transform && transform->kind == TERM_NAME) || !step_transform(self, moving, out->m))
    return false;
  const double *m = out->m;
  out->swaps = m[0] == 0 && m[4] == 0;
  return out->swaps ? m[1] * m[3] != 0 : m[1] == 0 && m[3] == 0 && m[0] * m[4] != 0;
}

int moved_mosaic(const ir *self, const step *moving) {
  const int red = input_type(self, moving, 0)->mosaic - 1;
  upright_move move;
  if (red < 0 || !find_upright_move(self, moving, &move)) return 0;
  int moved = 0;
  for (size_t axis = 0; axis < 2; axis++) {
    const double *row = move.m + 3 * axis;
    if (fabs(row[0] + row[1]) != 1 || row[2] != floor(row[2])) return 0;
    const double place = row[0] * ((red & 1) + 0.5) + row[1] * ((red >> 1) + 0.5) + row[2];
    moved |= (fmod(floor(place), 2) != 0) << axis;
  }
  return moved + 1;
}

/* Gives the pixel aspect with which the picture keeps its shape on the screen. Stages that the
 * graph text names are an exception: they keep square pixels square. */
static double moved_aspect(const ir *self, const step *moving) {
  const value_type *to = &moving->type;
  const double inherited = to->pixel_aspect;
  upright_move move;
  if (inherited == 0 || (inherited == 1 && moving->node->label) ||
      !find_upright_move(self, moving, &move))
    return inherited;
  const double across = fabs(move.m[0] + move.m[1]), down = fabs(move.m[3] + move.m[4]);
  const double turned = move.swaps ? 1 / inherited : inherited;
  const bool only_rounded =
      fabs(down / across - 1) * to->width <= 0.5 || fabs(across / down - 1) * to->height <= 0.5;
  return only_rounded ? turned : turned * down / across;
}

static bool has_clear_color(const step *self) {
  const stage *def = step_stage(self);
  for (guint i = 0; i < def->params->len; i++)
    if (stage_param(def, i)->type == TFCAP_TYPE_COLOR && self->values[i].numbers[3] < 1)
      return true;
  return false;
}

static tfcap_status evaluate_given(const ir *self, const step *made, double *values) {
  static const struct {
    double least, most;
  } ranges[] = {[PROPERTY_TRANSFER] = {TFCAP_TRANSFER_BT709, TFCAP_TRANSFER_HLG},
                [PROPERTY_PRIMARIES] = {TFCAP_PRIMARIES_BT709, TFCAP_PRIMARIES_ADOBE_RGB},
                [PROPERTY_PEAK] = {0, PQ_PEAK_NITS},
                [PROPERTY_ASPECT] = {0, G_MAXINT},
                [PROPERTY_ORIENTATION] = {0, TFCAP_ORIENTATION_TRANSVERSE}};
  for (picture_property p = 0; p < NUM_PROPERTIES; p++) {
    const term *given = step_stage(made)->gives[p];
    values[p] = p == PROPERTY_ASPECT ? 0 : type_property(&made->type, p);
    if (!given) continue;
    TRY(step_evaluate(self, made, given, &values[p]));
    if (!(values[p] >= ranges[p].least && values[p] <= ranges[p].most))
      return FAIL(TFCAP_ERROR_INVALID, "the %s that it gives is out of range", property_name(p));
  }
  return TFCAP_OK;
}

/* The matrix of BT.2020 goes with its primaries, and with no others. */
static void change_light(value_type *self, light next) {
  if (next.primaries == TFCAP_PRIMARIES_BT2020 && self->light.primaries != next.primaries)
    self->color.matrix = TFCAP_MATRIX_BT2020;
  else if (next.primaries != TFCAP_PRIMARIES_BT2020 && self->color.matrix == TFCAP_MATRIX_BT2020)
    self->color.matrix = TFCAP_MATRIX_BT709;
  self->light = light_complete(next, false);
}

tfcap_status infer_properties(const ir *self, step *made) {
  const stage *def = step_stage(made);
  value_type *own = &made->type;
  double given[NUM_PROPERTIES];
  TRY(evaluate_given(self, made, given));
  if (def->gives[PROPERTY_TRANSFER] || def->gives[PROPERTY_PRIMARIES] || def->gives[PROPERTY_PEAK])
    change_light(own, (light){(tfcap_transfer)given[PROPERTY_TRANSFER],
                              (tfcap_primaries)given[PROPERTY_PRIMARIES], given[PROPERTY_PEAK]});
  own->pixel_aspect =
      given[PROPERTY_ASPECT] != 0 ? given[PROPERTY_ASPECT] : moved_aspect(self, made);
  own->orientation = (tfcap_orientation)given[PROPERTY_ORIENTATION];
  own->makes_alpha |= def->makes_alpha || has_clear_color(made);
  own->has_alpha |= own->makes_alpha;
  own->mosaic = moved_mosaic(self, made);
  return TFCAP_OK;
}
