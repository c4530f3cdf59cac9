#include "filter/onnx.h"

#include "support/check.h"

#include <tfcap/model.h>

/* The numbers of the fields in onnx.proto. */
enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7, MODEL_OPSET = 8, OPSET_VERSION = 2 };
enum { GRAPH_NODE = 1, GRAPH_NAME = 2, GRAPH_CONSTANT = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OPERATOR = 4, NODE_ATTRIBUTE = 5 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_INT = 3, ATTRIBUTE_INTS = 8, ATTRIBUTE_TYPE = 20 };
enum { TENSOR_DIMENSION = 1, TENSOR_TYPE = 2, TENSOR_NAME = 8, TENSOR_DATA = 9 };
enum { IS_INT = 2, IS_INTS = 7 };

static void put_varint(GString *out, guint64 number) {
  for (; number > 127; number >>= 7) g_string_append_c(out, (char)(number | 128));
  g_string_append_c(out, (char)number);
}

static void put_number(GString *out, int field, gint64 number) {
  put_varint(out, (guint64)field << 3);
  put_varint(out, (guint64)number);
}

/* Frees `part`. */
static GString *put_part(GString *out, int field, GString *part) {
  put_varint(out, (guint64)field << 3 | 2);
  put_varint(out, part->len);
  g_string_append_len(out, part->str, (gssize)part->len);
  g_string_free(part, TRUE);
  return out;
}

static GString *put_text(GString *out, int field, const char *text) {
  return put_part(out, field, g_string_new(text));
}

static gint64 number_of(const char *word) { return g_ascii_strtoll(word, NULL, 10); }

static int type_of(const char *name) {
  static const char *const types[] = {"",      "float32", "uint8",  "int8", "uint16",  "int16",
                                      "int32", "int64",   "string", "bool", "float16", "float64"};
  for (int i = 1; i < (int)G_N_ELEMENTS(types); i++)
    if (g_str_equal(types[i], name)) return i;
  g_error("no type '%s'", name);
}

static GString *port(char **words) {
  GString *shape = g_string_new(NULL), *tensor = g_string_new(NULL);
  for (char **word = words + 2; *word; word++) {
    GString *dimension = g_string_new(NULL);
    if (g_ascii_isdigit(**word))
      put_number(dimension, 1, number_of(*word));
    else
      put_text(dimension, 2, *word);
    put_part(shape, 1, dimension);
  }
  put_number(tensor, 1, type_of(words[1]));
  return put_part(put_text(g_string_new(NULL), 1, words[0]), 2,
                  put_part(g_string_new(NULL), 1, put_part(tensor, 2, shape)));
}

static GString *constant(char **words) {
  GString *out = put_text(g_string_new(NULL), TENSOR_NAME, words[0]), *data = g_string_new(NULL);
  char **word = words + 2;
  put_number(out, TENSOR_TYPE, type_of(words[1]));
  for (; **word != '='; word++) put_number(out, TENSOR_DIMENSION, number_of(*word));
  for (word++; *word; word++) {
    if (g_str_equal(words[1], "int64"))
      g_string_append_len(data, (const char *)&(gint64){number_of(*word)}, sizeof(gint64));
    else
      g_string_append_len(data, (const char *)&(float){(float)g_ascii_strtod(*word, NULL)},
                          sizeof(float));
  }
  return put_part(out, TENSOR_DATA, data);
}

static GString *attribute(const char *word) {
  g_auto(GStrv) parts = g_strsplit_set(word, "=,", -1);
  GString *out = put_text(g_string_new(NULL), ATTRIBUTE_NAME, parts[0]);
  const bool is_list = strchr(word, ',');
  for (char **part = parts + 1; *part && **part; part++)
    put_number(out, is_list ? ATTRIBUTE_INTS : ATTRIBUTE_INT, number_of(*part));
  put_number(out, ATTRIBUTE_TYPE, is_list ? IS_INTS : IS_INT);
  return out;
}

static GString *node(char **words) {
  GString *out = put_text(g_string_new(NULL), NODE_OPERATOR, words[0]);
  int field = NODE_INPUT;
  for (char **word = words + 1; *word; word++) {
    if (**word == '>')
      field = NODE_OUTPUT;
    else if (strchr(*word, '='))
      put_part(out, NODE_ATTRIBUTE, attribute(*word));
    else
      put_text(out, field, *word);
  }
  return out;
}

void onnx_write(const char *path, const char *statements) {
  g_auto(GStrv) lines = g_strsplit(statements, ";", -1);
  GString *graph = put_text(g_string_new(NULL), GRAPH_NAME, "test"), *opset = g_string_new(NULL);
  g_autoptr(GString) model = g_string_new(NULL);
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(*line), 0, 0);
    if (g_str_equal(*words, "input") || g_str_equal(*words, "output"))
      put_part(graph, **words == 'i' ? GRAPH_INPUT : GRAPH_OUTPUT, port(words + 1));
    else if (g_str_equal(*words, "const"))
      put_part(graph, GRAPH_CONSTANT, constant(words + 1));
    else
      put_part(graph, GRAPH_NODE, node(words));
  }
  put_number(opset, OPSET_VERSION, 17);
  put_number(model, MODEL_IR_VERSION, 8);
  put_part(put_part(model, MODEL_OPSET, opset), MODEL_GRAPH, graph);
  g_assert_true(g_file_set_contents(path, model->str, (gssize)model->len, NULL));
}

const char *onnx_file(const char *name, const char *statements) {
  const char *path = test_file(name, "");
  onnx_write(path, statements);
  return path;
}

gboolean needs_onnx(tfcap_device *device) {
  g_autoptr(tfcap_program) program = NULL;
  g_autofree char *text =
      g_strdup_printf("tensor | model('%s')",
                      onnx_file("least.onnx", "input x float32 1; output y float32 1; Relu x > y"));
  tfcap_status status = tfcap_program_parse(text, &program);
  if (status == TFCAP_OK) status = tfcap_program_load_models(program, device);
  if (status == TFCAP_OK) return TRUE;
  if (status != TFCAP_ERROR_UNSUPPORTED || (on_gpu(device) && g_getenv("TFCAP_REQUIRE_GPU")))
    g_error("%s", tfcap_last_error());
  g_test_skip(tfcap_last_error());
  return FALSE;
}
