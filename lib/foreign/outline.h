/* The declarations of a C++ file, told apart by their shape without knowing any type. */
#pragma once

#include "foreign/tokens.h"

typedef enum {
  ROLE_HOST,      /* Device code cannot use it. */
  ROLE_NAMED,     /* Device code may use it, by one of its names. */
  ROLE_UNNAMED,   /* Device code may use it without naming it, as an operator. */
  ROLE_KERNEL,    /* A kernel, whose name is the last of `names`. */
  ROLE_GENERATOR, /* A macro that makes kernels, whose names only the compiler can tell. */
} role;

typedef struct {
  role role;
  guint first, end; /* Its tokens. */
  GPtrArray *names;
  char *kernel; /* The name with its namespaces, if it is a kernel's definition. */
  bool is_template;
  bool is_member; /* It lies within a class's declaration. Only host members are listed. */
} declaration;

/* Gives an array of `declaration`, which points into `file`. The lines that open and close
 * namespaces belong to no declaration. */
GArray *outline_parse(const tokens *file, GHashTable *macros);
