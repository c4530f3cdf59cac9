#include "ir/foreign.h"

#include <string.h>

enum { PICTURE_BLOCK = 16, ARRAY_BLOCK = 256 };

typedef struct {
  const ir *ir;
  const step *step;
  const foreign_buffers *launched; /* NULL while the step's type is inferred. */
  bool follows_frame;              /* An expression has read a size that each frame decides. */
} evaluating;

static const media *buffer_media(const evaluating *self, int index) {
  if (index == FOREIGN_OUT) return &self->step->type.data;
  return self->step->taken[index].format ? &self->step->taken[index]
                                         : &step_input(self->ir, self->step, index)->type.data;
}

static double channels_of(const media *data) {
  const pixel_format *format = data->format;
  if (format) return format->family == FAMILY_GRAY ? 1 : format->components[3].step ? 4 : 3;
  return data->info.rank > 1 ? (double)data->info.shape[data->info.rank - 1] : 1;
}

/* An array's size is that of the picture that it can be seen as, or else that of the picture that
 * it was made from. */
static tfcap_status side_of(const step *owner, const media *data, const term *name, bool down,
                            double *out) {
  *out = down ? owner->type.height : owner->type.width;
  if (*out == 0) *out = down ? data->info.height : data->info.width;
  return *out != 0 ? TFCAP_OK
                   : FAIL(TFCAP_ERROR_INVALID, "'%s' is asked of an array that is no picture",
                          name->text);
}

static tfcap_status measure_buffer(evaluating *self, const term *name, foreign_name meaning,
                                   double *out) {
  const step *owner =
      meaning.index == FOREIGN_OUT ? self->step : step_input(self->ir, self->step, meaning.index);
  const media *buffer = buffer_media(self, meaning.index);
  unsigned dimensions = 0; /* A bit for each dimension that the value depends on. */
  switch (meaning.kind) {
  case FOREIGN_COUNT: *out = (double)media_count(buffer), dimensions = ~0U; break;
  case FOREIGN_BYTES: *out = (double)media_bytes(buffer), dimensions = ~0U; break;
  case FOREIGN_CHANNELS:
    *out = channels_of(buffer), dimensions = 1U << CLAMP(buffer->info.rank - 1, 1, TFCAP_MAX_RANK);
    break;
  case FOREIGN_RATE: *out = buffer->info.rate; break;
  case FOREIGN_PITCH:
    if (!buffer->format) return FAIL(TFCAP_ERROR_INVALID, "'%s' is asked of an array", name->text);
    *out = (double)self->launched->buffers[meaning.index].stride;
    break;
  default: return side_of(owner, buffer, name, meaning.kind == FOREIGN_HEIGHT, out);
  }
  self->follows_frame = self->follows_frame || owner->type.open & dimensions;
  return TFCAP_OK;
}

static tfcap_status lookup(const term *name, void *data, double *out) {
  evaluating *self = data;
  foreign_name meaning = {0};
  TRY(foreign_resolve(self->step->node->stage, name, &meaning));
  switch (meaning.kind) {
  case FOREIGN_PARAM: *out = self->step->values[meaning.index].numbers[0]; break;
  case FOREIGN_FRAME: *out = self->launched->frame->number; break;
  case FOREIGN_TIME: *out = self->launched->frame->time; break;
  default: return measure_buffer(self, name, meaning, out);
  }
  return TFCAP_OK;
}

static tfcap_status evaluate(evaluating *self, const term *expression, double *out) {
  self->follows_frame = false;
  return term_evaluate(expression, &(scope){lookup, self}, out);
}

static tfcap_status evaluate_whole(evaluating *self, const term *expression, const char *what,
                                   double most, double *out) {
  TRY(evaluate(self, expression, out));
  *out = self->follows_frame && self->ir->input_bytes == UNSIZED ? 0 : round_down(*out);
  return value_check(&(tfcap_param){.name = what, .type = TFCAP_TYPE_INT, .max = most}, *out);
}

/* Arrays after the first are taken as they are, and pictures in the same format as the first. */
static tfcap_status take_input(const ir *self, step *taker, int index) {
  const foreign *call = taker->node->stage->call;
  const step *source = step_input(self, taker, index);
  const pixel_format *format = call->format ? format_find(call->format) : NULL;
  if (index == 0 && call->format && !format) {
    g_autofree char *text = type_is_array(&source->type) ? media_to_text(&source->type.data) : NULL;
    if (source->type.data.info.format != call->format)
      return FAIL(TFCAP_ERROR_INVALID, "it takes an array of %s, and gets %s", call->format,
                  text ? text : "a picture");
    if (call->count && call->count != media_count(&source->type.data) &&
        (!source->type.open || self->input_bytes != UNSIZED))
      return FAIL(TFCAP_ERROR_INVALID, "it takes %zu elements, and gets %zu", call->count,
                  media_count(&source->type.data));
  }
  if (type_is_array(&source->type) && (index > 0 || !format)) return TFCAP_OK;
  TRY(step_check_picture(source));
  tfcap_media picture = {sizeof picture, format ? format->name : FOREIGN_FORMAT, source->type.width,
                         source->type.height};
  type_complete_media(&source->type, &picture);
  return media_init(&taker->taken[index], &picture);
}

static tfcap_status infer_picture(evaluating *self, tfcap_media *out) {
  const term *size = self->step->node->stage->call->size;
  const step *first = step_input(self->ir, self->step, 0);
  double sides[] = {first->type.width, first->type.height}, *side = sides;
  if (!size && !first->type.width)
    return FAIL(TFCAP_ERROR_INVALID, "a picture from an array needs a size");
  for (const term *part = size ? size->parts : NULL; part; part = part->next) {
    TRY(evaluate_whole(self, part, "the size", TFCAP_MAX_SIDE, side++));
    if (self->follows_frame)
      return FAIL(TFCAP_ERROR_INVALID, "a picture's size cannot follow each frame's");
  }
  *out = (tfcap_media){sizeof *out, out->format, (int)sides[0], (int)sides[1]};
  type_complete_media(&self->step->type, out);
  return TFCAP_OK;
}

/* Without a `shape`, the output keeps the dimensions of the input. Those of a picture are [height,
 * width]. */
static tfcap_status infer_array(evaluating *self, const term *shape, tfcap_media *out,
                                unsigned *open) {
  const foreign *call = self->step->node->stage->call;
  if (call->size)
    return FAIL(TFCAP_ERROR_INVALID, "it gives an array, so its size belongs in 'output'");
  *open = shape ? 0 : step_input(self->ir, self->step, 0)->type.open;
  if (shape) out->rank = 0;
  for (const term *part = shape; part; part = part->next) {
    double length = 0;
    TRY(evaluate_whole(self, part, "a dimension of its output", 0x1p40, &length));
    if (length == 0 && !self->follows_frame)
      return FAIL(TFCAP_ERROR_INVALID, "its output would be empty");
    *open |= (unsigned)self->follows_frame << out->rank;
    out->shape[out->rank++] = (size_t)length;
  }
  if (out->rank == 0)
    out->shape[0] = (size_t)out->height, out->shape[1] = (size_t)out->width, out->rank = 2;
  return TFCAP_OK;
}

static tfcap_status infer_listed_outputs(evaluating *self, signature *out) {
  out->num_outputs = 0;
  for (const term *each = step_stage(self->step)->call->outputs; each; each = each->next) {
    tfcap_media array = {sizeof array, each->text};
    media checked;
    unsigned open = 0;
    TRY(infer_array(self, each->parts, &array, &open));
    if (open)
      return FAIL(TFCAP_ERROR_INVALID, "the sizes of listed outputs cannot follow each frame's");
    TRY(media_init(&checked, &array));
    out->outputs[out->num_outputs++] = tensor_of(each->key.text, &checked.info);
  }
  return TFCAP_OK;
}

tfcap_status infer_foreign(const ir *self, step *made) {
  const stage *def = made->node->stage;
  const step *first = step_input(self, made, 0);
  evaluating sizes = {self, made};
  for (int i = 0; i < def->num_inputs; i++) TRY(take_input(self, made, i));
  if (!def->call->writes) {
    made->result = first->result;
    return TFCAP_OK;
  }
  tfcap_media out = buffer_media(&sizes, 0)->info;
  if (def->call->output) out.format = def->call->output;
  TRY(format_find(out.format) ? infer_picture(&sizes, &out)
                              : infer_array(&sizes, def->call->shape, &out, &made->type.open));
  TRY_AT(type_set_data(&made->type, &out), "its output");
  if (made->tensors) TRY(infer_listed_outputs(&sizes, made->tensors));
  if (!out.rank && out.width == first->type.width && out.height == first->type.height)
    made->type.mosaic = first->type.mosaic;
  if (def->call->in_place && media_bytes(&made->type.data) != media_bytes(buffer_media(&sizes, 0)))
    return FAIL(TFCAP_ERROR_INVALID,
                "with 'inout', its output must have as many bytes as its input");
  return TFCAP_OK;
}

static tfcap_status write_argument(evaluating *self, const argument *each, char *out) {
  if (!each->type) {
    memcpy(out, &(void *){self->launched->buffers[each->index].data}, sizeof(void *));
    return TFCAP_OK;
  }
  const double *live = each->index >= 0 ? self->step->values[each->index].numbers : NULL;
  for (const term *part = each->term->parts; part; part = part->next, out += each->type->bytes) {
    double number = live ? *live++ : 0;
    if (!live) TRY(evaluate(self, part, &number));
    TRY(scalar_write(each->type, number, out));
  }
  return TFCAP_OK;
}

static tfcap_status evaluate_sides(evaluating *self, const term *given, const char *what,
                                   unsigned *out) {
  for (const term *part = first_listed(given); part; part = next_listed(given, part)) {
    double side = 0;
    TRY(evaluate_whole(self, part, what, G_MAXINT, &side));
    *out++ = (unsigned)side;
  }
  return TFCAP_OK;
}

/* The default grid covers the output. It covers the input instead if there is no output, or if only
 * the input is a picture. */
static tfcap_status size_launch(evaluating *self, tfcap_launch *launch) {
  const foreign *call = self->step->node->stage->call;
  const media *in = buffer_media(self, 0), *out = &self->step->type.data;
  const media *covered = !call->writes || (in->format && !out->format) ? in : out;
  const size_t sides[] = {covered->format ? (size_t)covered->info.width : media_count(covered),
                          covered->format ? (size_t)covered->info.height : 1, 1};
  unsigned shared = 0;
  for (int axis = 0; axis < 3; axis++) launch->block[axis] = launch->grid[axis] = 1;
  if (call->block)
    TRY(evaluate_sides(self, call->block, "the block", launch->block));
  else if (covered->format)
    launch->block[0] = launch->block[1] = PICTURE_BLOCK;
  else
    launch->block[0] = ARRAY_BLOCK;
  if (call->grid) TRY(evaluate_sides(self, call->grid, "the grid", launch->grid));
  for (int axis = 0; axis < 3; axis++) {
    unsigned threads = launch->block[axis];
    if (threads == 0) return FAIL(TFCAP_ERROR_INVALID, "its block has no threads");
    if (!call->grid)
      launch->grid[axis] = (unsigned)MIN((sides[axis] + threads - 1) / threads, G_MAXUINT);
    if (launch->grid[axis] == 0) launch->grid[0] = 0;
  }
  if (call->shared) TRY(evaluate_sides(self, call->shared, "shared", &shared));
  launch->shared_bytes = shared;
  return TFCAP_OK;
}

tfcap_status foreign_write_argument(const ir *self, const step *of, const foreign_buffers *buffers,
                                    guint index, char *out) {
  const argument *each = &g_array_index(step_stage(of)->call->arguments, argument, index);
  TRY_AT(write_argument(&(evaluating){self, of, buffers}, each, out), "argument %u", index + 1);
  return TFCAP_OK;
}

tfcap_status foreign_size_launch(const ir *self, const step *of, const foreign_buffers *buffers,
                                 tfcap_launch *launch) {
  return size_launch(&(evaluating){self, of, buffers}, launch);
}
