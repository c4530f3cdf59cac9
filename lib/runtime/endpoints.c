#include "runtime/endpoints.h"

enum {
  KNOWN_FLAGS = TFCAP_FRAME_PROGRESSIVE | TFCAP_FRAME_DISCONT | TFCAP_FRAME_PROFILE |
                TFCAP_FRAME_SECOND_FIELD | TFCAP_FRAME_OTHER_FIELD_FIRST | TFCAP_FRAME_REPEAT
};

static bool is_item_of_input(const endpoints *self, int index) {
  return index >= self->items_in && index < self->items_out;
}

static void start_launch(endpoint *self, unsigned flags) {
  static const media progressive = {0};
  self->cadence =
      cadence_next(&self->last, self->port ? port_media(self->port) : &progressive, flags);
}

/* A port outside any batch keeps its endpoint for good. Those of items are set for each frame. */
void endpoints_init(endpoints *self, const ir *program) {
  const port *output = ir_port(program, DEFAULT_OUTPUT);
  const int items_in = ir_items_in(program), items_out = items_in + program->request.batch_size;
  const int count = items_out + (output->unused ? 0 : output->step->batch.count);
  *self = (endpoints){program,          g_new0(endpoint, (size_t)count), count, items_in, items_out,
                      count - items_out};
  for (int i = 0; i < (int)program->ports->len; i++) {
    const port *each = ir_port(program, i);
    if (port_has_planes(each) && !step_is_batch(each->step)) self->at[each->endpoint].port = each;
  }
  for (endpoint *each = self->at; each < self->at + count; each++) {
    each->kind = each->last_kind = NONE;
    start_launch(each, 0);
  }
}

void endpoints_clear(endpoints *self) { g_clear_pointer(&self->at, g_free); }

static char *endpoint_to_text(const endpoints *self, int index) {
  const port *own = self->at[index].port;
  if (index >= self->items_out)
    return g_strdup_printf("item %d of the output", index - self->items_out);
  if (index >= self->items_in) return g_strdup_printf("item %d", index - self->items_in);
  if (index < FIRST_NAMED_INPUT)
    return g_strdup(index == DEFAULT_INPUT ? "the input" : "the output");
  if (own->kind == TFCAP_PORT_INPUT)
    return g_strdup_printf("the input '%s'", own->step->node->input_name);
  return g_strdup_printf("the output '%s'",
                         program_output(self->ir->program, own->output_index)->name);
}

static tfcap_status read_frame(const ir *program, const tfcap_frame *given, tfcap_frame *out) {
  if (!given) return FAIL(TFCAP_ERROR_INVALID, "the frame does not bring it");
  TRY(sized_read(out, sizeof *out, given, "tfcap_frame"));
  if (out->flags & ~(unsigned)KNOWN_FLAGS)
    return FAIL(TFCAP_ERROR_INVALID, "0x%x holds an unknown flag", out->flags);
  if (out->num_overlays && !program->overlays)
    return FAIL(TFCAP_ERROR_INVALID,
                "the frame has overlays, and the input's media lacks has_overlays");
  return TFCAP_OK;
}

tfcap_status endpoints_blame(const endpoints *self, int index, tfcap_status status) {
  g_autofree char *text = status == TFCAP_OK ? NULL : endpoint_to_text(self, index);
  if (text) error_prefix("%s", text);
  return status;
}

static const tfcap_frame *given_for(const endpoints *self, const tfcap_frame *main, int index) {
  const int first_output = ir_named_output(self->ir, 0);
  if (index < first_output) return main->inputs ? main->inputs[index - FIRST_NAMED_INPUT] : NULL;
  if (index < self->items_in) return main->outputs ? main->outputs[index - first_output] : NULL;
  const int item = index - (index < self->items_out ? self->items_in : self->items_out);
  return (size_t)item < main->num_items ? main->items[item] : NULL;
}

/* An item that the graph picks has a port of its own, and every frame has to bring it. */
static tfcap_status read_item(const endpoints *self, endpoint *item, const tfcap_frame *given) {
  const request *asked = &self->ir->request;
  const bool is_picked = item->port && !step_is_batch(item->port->step);
  item->kind = NONE;
  if (!is_picked) item->port = NULL;
  if (!given && !is_picked) return TFCAP_OK;
  TRY(read_frame(self->ir, given, &item->frame));
  const size_t kind = item->frame.kind;
  if (kind >= (size_t)asked->num_kinds)
    return FAIL(TFCAP_ERROR_INVALID, "the config has no kind %zu", kind);
  const int picked_kind = asked->picked_kinds[item - self->at - self->items_in];
  if (is_picked && (int)kind != picked_kind)
    return FAIL(TFCAP_ERROR_INVALID, "it is of kind %zu, and the graph picks it as kind %d", kind,
                picked_kind);
  const port *shared = ir_port(self->ir, ir_step(self->ir, (int)kind)->port);
  if (!is_picked && !shared->unused) item->port = shared;
  item->kind = (int)kind;
  return TFCAP_OK;
}

/* The main output's ports are in the order of their kinds. */
static tfcap_status read_output_item(const endpoints *self, int item, const tfcap_frame *given) {
  endpoint *own = &self->at[self->items_out + item];
  const bool has_kinds = ir_port(self->ir, DEFAULT_OUTPUT)->step->batch.kind != EVERY_ITEM;
  own->port = NULL;
  if (!given) return TFCAP_OK;
  TRY(read_frame(self->ir, given, &own->frame));
  if (own->frame.out->data)
    own->port =
        ir_port(self->ir, DEFAULT_OUTPUT + (has_kinds ? self->at[self->items_in + item].kind : 0));
  return TFCAP_OK;
}

static tfcap_status read_endpoint(const endpoints *self, int index, const tfcap_frame *main) {
  const tfcap_frame *given = given_for(self, main, index);
  endpoint *own = &self->at[index];
  if (index >= self->items_out) return read_output_item(self, index - self->items_out, given);
  TRY(is_item_of_input(self, index) ? read_item(self, own, given)
                                    : read_frame(self->ir, given, &own->frame));
  /* An item starts afresh when it comes as another kind. */
  const bool afresh = main->flags & TFCAP_FRAME_DISCONT || own->kind != own->last_kind;
  start_launch(own, own->frame.flags | (afresh ? TFCAP_FRAME_DISCONT : 0));
  return TFCAP_OK;
}

static tfcap_status check_lists(const endpoints *self, const tfcap_frame *main) {
  const int most_items = MAX(self->ir->request.batch_size, self->num_items_out);
  if (main->num_wait_for && !main->wait_for)
    return FAIL(TFCAP_ERROR_INVALID, "the frame has %zu streams to wait for, and wait_for is NULL",
                main->num_wait_for);
  if (main->num_signal && !main->signal)
    return FAIL(TFCAP_ERROR_INVALID, "the frame has %zu streams to signal, and signal is NULL",
                main->num_signal);
  if (main->num_items > (size_t)most_items)
    return FAIL(TFCAP_ERROR_INVALID, "the frame has %zu items, and the filter takes %d",
                main->num_items, most_items);
  if (main->num_items && !main->items)
    return FAIL(TFCAP_ERROR_INVALID, "the frame has %zu items, and items is NULL", main->num_items);
  return TFCAP_OK;
}

tfcap_status endpoints_read(endpoints *self, const tfcap_frame *frame) {
  const tfcap_frame *main = &self->at[DEFAULT_INPUT].frame;
  REQUIRE(frame);
  TRY(read_frame(self->ir, frame, &self->at[DEFAULT_INPUT].frame));
  TRY(check_lists(self, main));
  self->at[DEFAULT_OUTPUT].frame = *main;
  start_launch(&self->at[DEFAULT_INPUT], main->flags);
  for (int i = FIRST_NAMED_INPUT; i < self->count; i++)
    TRY(endpoints_blame(self, i, read_endpoint(self, i, main)));
  return TFCAP_OK;
}

/* A missing item keeps its history, unless the whole frame starts afresh. */
void endpoints_advance(endpoints *self) {
  for (int i = 0; i < self->items_out; i++) {
    endpoint *each = &self->at[i];
    const bool is_missing = is_item_of_input(self, i) && each->kind == NONE;
    if (!is_missing) each->last = each->cadence;
    if (!is_missing || self->at[DEFAULT_INPUT].cadence.afresh) each->last_kind = each->kind;
  }
}

bool endpoints_have_item(const endpoints *self, const step *of, int item) {
  if (item >= of->batch.count) return false;
  if (of->batch.kind == EVERY_ITEM) return true;
  if (of->batch.kind != MISSING_ITEMS)
    return self->at[self->items_in + item].kind == of->batch.kind;
  const batching items = step_input(self->ir, of, 0)->batch;
  return item >= MAX(items.count, 1) ||
         (items.kind != EVERY_ITEM && self->at[self->items_in + item].kind == NONE);
}

const endpoint *endpoints_source(const endpoints *self, const step *of, int item) {
  if (of->batch.kind >= 0) return &self->at[self->items_in + item];
  if (of->source < 0 || of->batch.kind == MISSING_ITEMS) return &self->at[DEFAULT_INPUT];
  return &self->at[ir_port(self->ir, ir_step(self->ir, of->source)->port)->endpoint];
}
