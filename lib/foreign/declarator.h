/* Reads one C++ declaration far enough to tell where it ends, its kind and what it names. */
#pragma once

#include "foreign/tokens.h"

typedef struct {
  guint end;        /* The token after the declaration. */
  GPtrArray *names; /* For the caller to unref. Every operator is called "operator". */
  guint name;       /* The token of a function's name. */
  guint members;    /* The token that opens a class's body, or 0. */
  unsigned says;    /* The SAYS_ flags of the words outside brackets and initialisers. */
  bool is_function, is_type, is_template, is_static, has_body;
  bool is_instantiation; /* As `template void f<int>(int);`. */
  bool is_defaulted;     /* As `= default` or `= delete`. */
  bool is_container;     /* It names a host container, such as std::string. */
} declarator;

/* Reads the declaration that starts at token `first`. It takes at least that token, and reads no
 * word at `limit` or beyond. */
declarator declarator_read(const tokens *file, GHashTable *macros, guint first, guint limit);
