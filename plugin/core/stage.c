#include "stage.h"

#include "log.h"

#define GST_CAT_DEFAULT log_element

/* What a property stands for: all of a parameter's values, or one of them. */
typedef struct {
  tfcap_param param;
  int element; /* -1 for all. */
} Meaning;

/* A stage in a program, for as long as its class is being made. */
typedef struct {
  tfcap_program *program;
  const char *label;
} Use;

static G_DEFINE_QUARK(TfcapMeaning, meaning) static G_DEFINE_QUARK(TfcapStageValues, values)

    void stage_set_values_of(GstElement *parent, StageValues values) {
  g_object_set_qdata_full(G_OBJECT(parent), values_quark(), g_memdup2(&values, sizeof values),
                          g_free);
}

static const StageValues *values_of(GstObject *parent) {
  return parent ? g_object_get_qdata(G_OBJECT(parent), values_quark()) : NULL;
}

static size_t count_values(const Use *use, const tfcap_param *param) {
  return tfcap_program_get(use->program, use->label, param->name, NULL, 0);
}

static guint rgb_of(const double *values) {
  return (guint)(values[0] * 255 + 0.5) << 16 | (guint)(values[1] * 255 + 0.5) << 8 |
         (guint)(values[2] * 255 + 0.5);
}

static double number_of(const GValue *value) {
  if (G_VALUE_HOLDS_ENUM(value)) return g_value_get_enum(value);
  if (G_VALUE_HOLDS_BOOLEAN(value)) return g_value_get_boolean(value) != FALSE;
  return G_VALUE_HOLDS_INT(value) ? g_value_get_int(value) : g_value_get_double(value);
}

static void set_number(GValue *value, double number) {
  if (G_VALUE_HOLDS_ENUM(value))
    g_value_set_enum(value, (int)number);
  else if (G_VALUE_HOLDS_BOOLEAN(value))
    g_value_set_boolean(value, number != 0);
  else if (G_VALUE_HOLDS_INT(value))
    g_value_set_int(value, (int)number);
  else
    g_value_set_double(value, number);
}

static void set_property(GObject *object, guint id G_GNUC_UNUSED, const GValue *value,
                         GParamSpec *spec) {
  const Meaning *meaning = g_param_spec_get_qdata(spec, meaning_quark());
  g_autoptr(GstObject) parent = gst_object_get_parent(GST_OBJECT(object));
  double values[TFCAP_MAX_PARAM_VALUES];
  size_t count = 0;
  const StageValues *kept = values_of(parent);
  if (!kept) return;
  if (GST_VALUE_HOLDS_ARRAY(value) && gst_value_array_get_size(value) != meaning->param.count) {
    GST_ELEMENT_WARNING(parent, LIBRARY, SETTINGS,
                        ("%s::%s takes %zu values, not %u", GST_OBJECT_NAME(object), spec->name,
                         meaning->param.count, gst_value_array_get_size(value)),
                        (NULL));
    return;
  }
  if (GST_VALUE_HOLDS_ARRAY(value))
    for (; count < meaning->param.count; count++)
      values[count] = number_of(gst_value_array_get_value(value, (guint)count));
  else if (G_VALUE_HOLDS_UINT(value))
    for (; count < 3; count++)
      values[count] = (g_value_get_uint(value) >> (16 - 8 * count) & 255) / 255.0;
  else
    values[count++] = number_of(value);
  kept->set(kept->keeper, &(Change){GST_OBJECT_NAME(object), &meaning->param, values,
                                    (size_t)MAX(meaning->element, 0), count});
}

static void get_property(GObject *object, guint id G_GNUC_UNUSED, GValue *value, GParamSpec *spec) {
  const Meaning *meaning = g_param_spec_get_qdata(spec, meaning_quark());
  g_autoptr(GstObject) parent = gst_object_get_parent(GST_OBJECT(object));
  double values[TFCAP_MAX_PARAM_VALUES];
  const StageValues *kept = values_of(parent);
  if (!kept || kept->get(kept->keeper, GST_OBJECT_NAME(object), meaning->param.name, values) !=
                   meaning->param.count) {
    g_param_value_set_default(spec, value);
  } else if (GST_VALUE_HOLDS_ARRAY(value)) {
    for (size_t i = 0; i < meaning->param.count; i++) {
      GValue item = G_VALUE_INIT;
      set_number(g_value_init(&item, GST_PARAM_SPEC_ARRAY_LIST(spec)->element_spec->value_type),
                 values[i]);
      gst_value_array_append_and_take_value(value, &item);
    }
  } else if (G_VALUE_HOLDS_UINT(value)) {
    g_value_set_uint(value, rgb_of(values));
  } else {
    set_number(value, values[MAX(meaning->element, 0)]);
  }
}

static GType enum_type(GType owner, const tfcap_param *param) {
  guint count = g_strv_length((char **)param->choices);
  GEnumValue *values = g_new0(GEnumValue, count + 1);
  g_autofree char *name = g_strdup_printf("%s-%s", g_type_name(owner), param->name);
  for (guint i = 0; i < count; i++) {
    const char *choice = g_intern_string(param->choices[i]);
    values[i] = (GEnumValue){(int)i, choice, choice};
  }
  return g_enum_register_static(name, values);
}

static GParamSpec *number_spec(GType owner, const tfcap_param *param, const char *name,
                               size_t index, GParamFlags flags) {
  double initial = param->defaults ? param->defaults[index] : CLAMP(0, param->min, param->max);
  switch (param->type) {
  case TFCAP_TYPE_BOOL: return g_param_spec_boolean(name, name, param->about, initial != 0, flags);
  case TFCAP_TYPE_ENUM:
    return g_param_spec_enum(name, name, param->about, enum_type(owner, param), (int)initial,
                             flags);
  case TFCAP_TYPE_INT:
    return g_param_spec_int(name, name, param->about, (int)param->min, (int)param->max,
                            (int)initial, flags);
  default:
    return g_param_spec_double(name, name, param->about, param->min, param->max, initial, flags);
  }
}

static void install(GObjectClass *klass, guint *last_id, GParamSpec *spec, Meaning meaning) {
  g_param_spec_set_qdata_full(spec, meaning_quark(), g_memdup2(&meaning, sizeof meaning), g_free);
  g_object_class_install_property(klass, ++*last_id, spec);
}

/* Control bindings refuse arrays, so each value is also a property: mean-0, mean-1 and so on. */
static bool has_elements(const tfcap_param *param) {
  return param->is_array || param->type == TFCAP_TYPE_COLOR;
}

/* To GLib, an underscore in a property's name is a dash. */
bool stage_check_names(tfcap_program *program, const char *label, Error *error) {
  const tfcap_param *const *params = tfcap_program_stage(program, label)->params;
  for (const tfcap_param *const *list = params; *list; list++) {
    const size_t count = has_elements(*list) ? count_values(&(Use){program, label}, *list) : 0;
    for (size_t i = 0; i < count; i++) {
      g_autofree char *name = g_strdup_printf("%s_%zu", (*list)->name, i);
      for (const tfcap_param *const *other = params; *other; other++)
        if ((*other)->type < TFCAP_TYPE_CUBE && g_str_equal((*other)->name, name))
          return FAIL(error, LIBRARY, SETTINGS,
                      "%s: the parameter '%s' and value %zu of '%s' would both be the property "
                      "%s-%zu, so rename one",
                      label, name, i, (*list)->name, (*list)->name, i);
    }
  }
  return true;
}

static void install_param(GObjectClass *klass, guint *last_id, const tfcap_param *param,
                          size_t count) {
  GType owner = G_OBJECT_CLASS_TYPE(klass);
  GParamFlags plain = G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING;
  GParamFlags flags = plain | (param->live ? GST_PARAM_CONTROLLABLE : 0);
  tfcap_param kept = {.name = g_intern_string(param->name), .live = param->live, .count = count};
  const char *name = param->name;
  bool color = param->type == TFCAP_TYPE_COLOR;
  GParamSpec *whole =
      param->is_array ? gst_param_spec_array(name, name, param->about,
                                             number_spec(owner, param, name, 0, plain), plain)
      : color         ? g_param_spec_uint(name, name, param->about, 0, 0xffffff,
                                  param->defaults ? rgb_of(param->defaults) : 0, flags)
                      : number_spec(owner, param, name, 0, flags);
  install(klass, last_id, whole, (Meaning){kept, -1});
  for (size_t i = 0; has_elements(param) && i < count; i++) {
    g_autofree char *element = g_strdup_printf("%s-%zu", name, i);
    install(klass, last_id, number_spec(owner, param, element, i, flags), (Meaning){kept, (int)i});
  }
}

static void class_init(void *klass, void *data) {
  const Use *use = data;
  guint last_id = 0;
  G_OBJECT_CLASS(klass)->set_property = set_property;
  G_OBJECT_CLASS(klass)->get_property = get_property;
  for (const tfcap_param *const *param = tfcap_program_stage(use->program, use->label)->params;
       *param; param++)
    if ((*param)->type < TFCAP_TYPE_CUBE)
      install_param(klass, &last_id, *param, count_values(use, *param));
}

static char *type_name(const Use *use) {
  const tfcap_stage *stage = tfcap_program_stage(use->program, use->label);
  g_autoptr(GString) signature = g_string_new(NULL);
  for (const tfcap_param *const *each = stage->params; *each; each++) {
    const tfcap_param *param = *each;
    g_autofree char *choices =
        param->choices ? g_strjoinv(",", (char **)param->choices) : g_strdup("");
    g_string_append_printf(signature, "%s %d %d %d %zu %a %a %s\n", param->name, param->type,
                           param->live, param->is_array, count_values(use, param), param->min,
                           param->max, choices);
  }
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, signature->str, -1);
  return g_strdup_printf("GstTfcapStage-%s-%.12s", stage->name, digest);
}

GType stage_type_of(tfcap_program *program, const char *label) {
  static GMutex lock;
  LOCKED(&lock);
  Use use = {program, label};
  g_autofree char *name = type_name(&use);
  GType type = g_type_from_name(name);
  if (type) return type;
  GTypeInfo info = {.class_size = sizeof(GstObjectClass),
                    .class_init = class_init,
                    .class_data = &use,
                    .instance_size = sizeof(GstObject)};
  type = g_type_register_static(GST_TYPE_OBJECT, name, &info, 0);
  /* The class is made now, while `use` is still valid. */
  g_type_class_ref(type);
  return type;
}
