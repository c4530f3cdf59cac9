/* Turns a body that is given as text into a call of one of the library's templates. */
#pragma once

#include "graph/types.h"

enum { MOST_PASSED = 8, MOST_ELEMENTS = 2 };

typedef struct {
  const char *type, *declarator;
} declaration;

/* A call of a template, with the arguments that come before the body. Set the first four fields,
 * and zero the rest. */
typedef struct {
  const char *name;
  const char *header;      /* The embedded file that the call needs besides ranges.cuh. */
  bool has_merged;         /* Whether to compile the kernel for merged launches too. */
  const char *result_type; /* What the body returns, or NULL for void. */
  declaration passed[MOST_PASSED], elements[MOST_ELEMENTS];
  tfcap_arg values[MOST_PASSED];
  size_t num_passed, num_elements;
  tfcap_arg *args; /* From body_call_compile: the values, and then the body's own arguments. */
  size_t num_args;
} body_call;

static inline void body_call_clear(body_call *self) { g_free(self->args); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(body_call, body_call_clear)

/* Adds an argument of the template. `value` points to 8 bytes, which have to outlive `self`. */
void body_call_pass(body_call *self, const char *type, const char *declarator, const void *value);
/* Adds a parameter of the body. Its name is one letter. */
void body_call_add_element(body_call *self, const char *type, const char *declarator);

/* The kernels of a call and its body. A graph's tasks that have the same call and body share them,
 * which is far quicker than writing the source again and asking the kernel cache. */
struct compiled_body {
  GString *key;
  GHashTable *list; /* The graph's list of compiled bodies, or NULL if this one is not listed. */
  tfcap_module *module;
  tfcap_function *alone, *merged;
  bool needs_own_launch; /* The body can neither be merged nor be at a programmatic edge. */
};
void compiled_body_unref(compiled_body *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(compiled_body, compiled_body_unref)

tfcap_status body_call_compile(body_call *self, const tfcap_task *task, const tfcap_body *body,
                               compiled_body **out);
