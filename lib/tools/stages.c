/* tfcap-stages: lists the stages, or describes some. */
#include <glib.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <tfcap/filter.h>

static gboolean markdown;

static const GOptionEntry options[] = {
    {"markdown", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &markdown,
     "Describe every stage, as the manual does", NULL},
    {NULL},
};

static void append_number(GString *out, double number) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append(out, g_ascii_formatd(text, sizeof text, "%g", number));
}

static char *describe_default(const tfcap_param *param) {
  if (!param->defaults) return g_strdup("required");
  if (param->type >= TFCAP_TYPE_CUBE) return g_strdup("optional");
  if (param->choices) return g_strdup(param->choices[(int)param->defaults[0]]);
  GString *text = g_string_new(param->count > 1 ? "[" : "");
  for (size_t i = 0; i < param->count; i++) {
    if (i > 0) g_string_append(text, ", ");
    append_number(text, param->defaults[i]);
  }
  return g_string_free(g_string_append(text, param->count > 1 ? "]" : ""), FALSE);
}

static char *describe_values(const tfcap_param *param) {
  if (param->choices) return g_strjoinv(", ", (char **)param->choices);
  if (param->type == TFCAP_TYPE_COLOR) return g_strdup("colour");
  if (param->type == TFCAP_TYPE_CUBE) return g_strdup("lookup table");
  if (param->type > TFCAP_TYPE_CUBE) return g_strdup("text");
  GString *text = g_string_new(param->type == TFCAP_TYPE_INT ? "int" : "float");
  if (param->is_array) g_string_append_printf(text, "[%.0zu]", param->count);
  if (param->min > G_MININT || param->max < G_MAXINT) {
    append_number(g_string_append(text, ", "), param->min);
    append_number(g_string_append(text, " to "), param->max);
  }
  return g_string_free(text, FALSE);
}

static char *signature_of(const tfcap_stage *stage) {
  g_autofree char *inputs = g_strjoinv(", ", (char **)stage->inputs);
  GString *text = g_string_new(stage->name);
  g_string_append_printf(text, "(%s", inputs);
  for (const tfcap_param *const *param = stage->params; *param; param++)
    g_string_append_printf(text, "%s%s", *inputs || param != stage->params ? ", " : "",
                           (*param)->name);
  return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static void print_wrapped(const char *text) {
  g_autoptr(GRegex) line = g_regex_new("(.{1,100})( |$)", 0, 0, NULL);
  g_autofree char *wrapped = g_regex_replace(line, text, -1, 0, "\\1\n", 0, NULL);
  g_print("%s", wrapped);
}

/* Whether the manual has a picture for the stage. It has one if the example visibly changes a plain
 * picture, on any device. */
static bool gives_picture(const tfcap_stage *stage) {
  static const char *const others[] = {"attach", "boxes",   "capture",   "crops",  "detections",
                                       "draw",   "extra",   "histogram", "kernel", "mean",
                                       "model",  "regions", "report",    "state",  "tensor",
                                       "top",    NULL};
  return !g_strv_contains(others, stage->name);
}

static void describe(const tfcap_stage *stage) {
  g_autofree char *signature = signature_of(stage);
  if (markdown) g_print("\n## %s\n\n", stage->name);
  g_print(markdown ? "`%s`\n\n" : "%s\n\n", signature);
  print_wrapped(stage->about);
  if (markdown && stage->params[0])
    g_print("\n| parameter | values | default | | |\n|---|---|---|---|---|\n");
  for (const tfcap_param *const *param = stage->params; *param; param++) {
    g_autofree char *values = describe_values(*param), *initial = describe_default(*param);
    g_print(markdown ? "| `%s` | %s | %s | %s | %s |\n" : "\n  %s: %s; default: %s; %s\n    %s\n",
            (*param)->name, values, initial, (*param)->live ? "live" : "structural",
            (*param)->about);
  }
  if (*stage->example)
    g_print(markdown ? "\n```tfcap\n%s\n```\n" : "\nExample: %s\n", stage->example);
  if (markdown && gives_picture(stage))
    g_print("\n![before](stages/before.png) ![after](stages/%s.png)\n", stage->name);
}

static bool describe_named(const char *name) {
  const tfcap_stage *stage = NULL;
  for (size_t i = 0; (stage = tfcap_builtin_stage(i)); i++)
    if (g_str_equal(stage->name, name)) return describe(stage), true;
  if (!strpbrk(name, "./")) {
    g_printerr("There is no stage '%s'. Without arguments, tfcap-stages lists them.\n", name);
    return false;
  }
  if (tfcap_stage_load(name, &stage) != TFCAP_OK)
    return g_printerr("%s\n", tfcap_last_error()), false;
  describe(stage);
  tfcap_stage_free(stage);
  return true;
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GOptionContext) context = g_option_context_new("[STAGE | FILE.cu]...");
  (void)setlocale(LC_ALL, "");
  g_option_context_set_summary(
      context, "Lists tfcap's stages, or shows a stage's parameters, ranges and defaults.");
  g_option_context_add_main_entries(context, options, NULL);
  if (!g_option_context_parse(context, &argc, &argv, &error))
    return g_printerr("%s\n", error->message), EXIT_FAILURE;

  const tfcap_stage *stage = NULL;
  for (size_t i = 0; argc == 1 && (stage = tfcap_builtin_stage(i)); i++) {
    g_autofree char *signature = signature_of(stage);
    if (markdown)
      describe(stage);
    else
      g_print("%s\n", signature);
  }
  for (int i = 1; i < argc; i++)
    if (!describe_named(argv[i])) return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
