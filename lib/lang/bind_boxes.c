#include "lang/bind_boxes.h"

#include "files/labels.h"
#include "lang/bind_model.h"
#include "lang/builtins.h"

/* Whether the term's result is boxes. `passed` says whether boxes are piped into it. */
static bool gives_boxes(const binder *self, const term *given, bool passed) {
  int result = 0;
  for (const term *part = given->kind == TERM_CHAIN ? given->parts : NULL; part; part = part->next)
    passed = gives_boxes(self, part, passed);
  if (given->kind == TERM_CHAIN) return passed;
  if (given->kind == TERM_NAME && program_find_result(self->program, given->text, &result))
    return program_gives_boxes(self->program, result);
  const bool names_stage = given->kind == TERM_NAME || given->kind == TERM_CALL;
  const stage *def = names_stage ? g_hash_table_lookup(self->stages, given->text) : NULL;
  return stage_is(def, STAGE_REPORT) ? passed : def && def->class->gives_boxes;
}

stage *stage_for_arguments(const binder *self, const term *call, int piped) {
  stage *named = g_hash_table_lookup(self->stages, call->text);
  if (!named->builtin || !g_str_equal(call->text, "regions")) return named;
  bool has_boxes = piped != NO_NODE && program_gives_boxes(self->program, piped);
  for (const term *arg = call->parts; arg; arg = arg->next)
    has_boxes = has_boxes || gives_boxes(self, arg, false);
  return has_boxes ? regions_of_boxes_stage() : named;
}

/* Gives a copy of the names that lives as long as the program. */
static const char *const *keep_names(tfcap_program *program, const char *const *names) {
  const guint count = g_strv_length((GStrv)names);
  const char **kept = g_new0(const char *, count + 1);
  for (guint i = 0; i < count; i++)
    kept[i] = g_string_chunk_insert(program->tree.strings, names[i]);
  g_ptr_array_add(program->tree.terms, (void *)kept);
  return kept;
}

/* Without a file, each label that `boxes` asks for is a class. */
static void name_classes(tfcap_program *program, const term *label, node *made) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for (const term *each = first_listed(label); each; each = next_listed(label, each))
    g_ptr_array_add(names, (void *)each->text);
  made->labels = keep_names(program, (const char *const *)names->pdata);
}

static tfcap_status read_labels(const binder *self, node *made) {
  const term *file = made->values[stage_find_param(made->stage, "labels")].term;
  const term *label = made->values->term;
  if (!file && label && stage_is(made->stage, STAGE_BOXES))
    name_classes(self->program, label, made);
  if (!file) return TFCAP_OK;
  g_autofree char *path = path_from(file->at, file->text);
  g_auto(GStrv) names = NULL;
  TRY(blame(file->at, labels_load(path, &names)));
  made->labels = keep_names(self->program, (const char *const *)names);
  return TFCAP_OK;
}

/* DETR finds each object once, so its boxes are left alone unless the text asks for NMS. */
static tfcap_status bind_detector(const binder *self, const arguments *args, node *made) {
  const int iou = stage_find_param(made->stage, "iou");
  const stage *source = program_node(self->program, *made->inputs)->stage;
  if (*made->values->numbers != LAYOUT_DETR)
    return args->inputs[1] ? FAIL_AT(args->inputs[1]->at, "only detr takes a second array")
                           : TFCAP_OK;
  if (!args->params[iou]) *made->values[iou].numbers = 1;
  if (args->inputs[1]) return TFCAP_OK;
  if (source && foreign_has_tensors(source->call))
    return bind_output(self, made->at, *made->inputs, "1", &made->inputs[1]);
  return FAIL_AT(made->at, "detr takes a model, or two arrays as in detections(m.logits, "
                           "m.pred_boxes, detr)");
}

tfcap_status bind_box_maker(const binder *self, const arguments *args, node *made) {
  TRY(read_labels(self, made));
  return stage_is(made->stage, STAGE_DETECTIONS) ? bind_detector(self, args, made) : TFCAP_OK;
}
