#include "lang/stage.h"

#include "foreign/capture_class.h"
#include "foreign/kernel_class.h"
#include "foreign/model_class.h"

static const stage_class classes[] = {
    {"pixel", STAGE_PIXEL, .has_code = true},
    {"sample", STAGE_SAMPLE, .has_code = true, .reads_apart = true, .has_reach = true},
    {"separable", STAGE_SEPARABLE, .has_code = true, .reads_apart = true, .has_reach = true},
    {"kernel", STAGE_KERNEL, .has_code = true, .reads_apart = true},
    {"store", STAGE_STORE, .has_code = true, .gives_array = true},
    {"reduce", STAGE_REDUCE, .has_code = true, .gives_array = true},
    {"report", STAGE_REPORT},
    {"attach", STAGE_REPORT, .attaches = true},
    {"model", STAGE_FOREIGN, .foreign = &model_class},
    {"foreign", STAGE_FOREIGN, .foreign = &kernel_class},
    {"capture", STAGE_FOREIGN, .foreign = &capture_class},
    {"load", STAGE_LOAD, .is_source = true},
    {"state", STAGE_STATE, .is_source = true},
    {"extra", STAGE_EXTRA, .is_source = true},
    {"input", STAGE_INPUT, .is_source = true},
    {"item", STAGE_ITEM},
    {"grid", STAGE_GRID},
    {"stack", STAGE_STACK},
    {"output", STAGE_OUTPUT},
    {"detections", STAGE_DETECTIONS, .gives_boxes = true, .optional_inputs = 1},
    {"top", STAGE_TOP, .gives_boxes = true},
    {"argmax", STAGE_ARGMAX},
    {"boxes", STAGE_BOXES, .is_source = true, .gives_boxes = true},
};

const stage_class *stage_class_at(size_t index) {
  return index < G_N_ELEMENTS(classes) ? &classes[index] : NULL;
}

static void param_free(void *data) {
  g_autofree tfcap_param *param = data;
  g_free((void *)param->defaults);
  g_strfreev((char **)param->choices);
}

static void stage_clear(void *data) {
  stage *self = data;
  g_ptr_array_unref(self->params);
  g_hash_table_unref(self->constants);
  g_hash_table_unref(self->luts);
  g_array_unref(self->lets);
  g_array_unref(self->rules);
  g_string_free(self->about, TRUE);
  g_string_free(self->example, TRUE);
  g_ptr_array_unref(self->includes);
  g_string_free(self->code, TRUE);
  foreign_call_free(self->call);
  syntax_clear(&self->tree);
}

stage *stage_ref(const stage *self) { return g_atomic_rc_box_acquire((void *)self); }
void stage_unref(void *self) { g_atomic_rc_box_release_full(self, stage_clear); }

stage *stage_new(const char *origin) {
  stage *self = g_atomic_rc_box_new(stage);
  *self = (stage){.class = classes,
                  .inputs = {"in"},
                  .num_inputs = 1,
                  .passes = 1,
                  .gate = -1,
                  .params = g_ptr_array_new_null_terminated(1, param_free, TRUE),
                  .constants = g_hash_table_new(NULL, NULL),
                  .luts = g_hash_table_new(NULL, NULL),
                  .lets = g_array_new(FALSE, FALSE, sizeof(stage_let)),
                  .rules = g_array_new(FALSE, FALSE, sizeof(stage_rule)),
                  .block = {16, 16},
                  .about = g_string_new(NULL),
                  .example = g_string_new(NULL),
                  .includes = g_ptr_array_new_with_free_func(g_free),
                  .code = g_string_new(NULL)};
  syntax_init(&self->tree);
  self->origin = g_string_chunk_insert(self->tree.strings, origin);
  return self;
}

stage *stage_for_call(const stage *builtin) {
  stage *self = stage_new(builtin->origin);
  self->info.name = builtin->info.name;
  self->class = builtin->class;
  self->call = foreign_call_new();
  self->call->writes = self->class->foreign->always_writes;
  g_string_assign(self->about, builtin->info.about);
  return self;
}

void stage_publish(stage *self) {
  self->info = (tfcap_stage){sizeof self->info, self->info.name,
                             self->about->str,  self->example->str,
                             self->inputs,      (const tfcap_param *const *)self->params->pdata};
}

int stage_find_param(const stage *self, const char *name) {
  for (guint i = 0; i < self->params->len; i++)
    if (g_str_equal(stage_param(self, i)->name, name)) return (int)i;
  return -1;
}

int stage_find_input(const stage *self, const char *name) {
  for (int i = 0; i < self->num_inputs; i++)
    if (g_str_equal(self->inputs[i], name)) return i;
  return -1;
}

int stage_find_regions(const stage *self) {
  for (guint i = 0; i < self->params->len; i++)
    if (stage_param(self, i)->type == TFCAP_TYPE_REGIONS) return (int)i;
  return -1;
}

bool stage_reads_regions(const stage *self) {
  return stage_find_regions(self) >= 0 && !self->takes_boxes && !stage_is(self, STAGE_DETECTIONS);
}

bool stage_runs_model(const stage *self) { return self->class->foreign == &model_class; }
