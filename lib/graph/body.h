/* Turns a body that is given as text into a call of one of the library's templates. */
#pragma once

#include "graph/graph.h"

/* The template, with the arguments that come before its body. */
typedef struct {
  const char *name;
  const char *result_type;
  GString *params, *passed, *body_params;
  GArray *args;      /* Of tfcap_arg, one for each of `params`. */
  char own_names[3]; /* The body's parameters, a letter each. */
} body_call;

body_call body_call_new(const char *name);
void body_call_clear(body_call *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(body_call, body_call_clear)

/* The value is 8 bytes, and has to outlive `self`. */
void body_call_pass(body_call *self, const char *type, const char *declarator, const void *value);
void body_call_add_element(body_call *self, const char *type, const char *declarator);

/* Adds the body's own arguments. Writes the device function tfcap_work, and the kernel tfcap_ranged that
 * calls it. */
tfcap_status body_call_write(body_call *self, const tfcap_body *body, GString *text);

/* The tasks of a graph that have the same text share one. That is far quicker than the kernel cache. */
struct compiled_body {
  char *text;
  GHashTable *list; /* The graph's, if it is on that. */
  tfcap_module *module;
  tfcap_function *kernels[2];
};
void compiled_body_unref(compiled_body *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(compiled_body, compiled_body_unref)

/* Compiles that text, behind ranges.cuh and another embedded file. There are one or two `kernels`. */
tfcap_status body_compile(const tfcap_task *task, const char *header, const char *text,
                          const char *const *kernels, compiled_body **out);
