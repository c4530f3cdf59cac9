/* A program: the graph text's stages, with their inputs and values. */
#pragma once

#include "lang/stage.h"
#include "lang/value.h"

enum { NO_OUTPUT = -1 };

/* One use of a stage. */
typedef struct {
  stage *stage; /* NULL for node 0, which is the input. */
  const char *label;
  position at;
  int inputs[MAX_INPUTS]; /* Earlier nodes. */
  /* By input: the node whose result it gets from the frame before, or 0. That node is not an earlier
   * one, and `inputs` has the one that stands in for it while there is no frame before. */
  int fed_back[MAX_INPUTS];
  value *values;             /* By parameter. */
  tfcap_media array;         /* What `load`, `state` or `extra` gives. */
  bool is_measured;          /* An argument of a later stage uses its size. */
  const char *input_name;    /* Of a named input. */
  const char *output_name;   /* Of `m.NAME`. */
  const char *const *labels; /* Of a stage that makes boxes: the names of the classes, or NULL. */
  /* The output whose wanted size it sees: the first that uses it, or else the main one. What goes into a
   * grid has NO_OUTPUT. */
  int output;
  int written; /* Its index if the nodes were in the order of the text. */
} node;

typedef struct {
  const char *name; /* NULL for the main one, which is the first. */
  int node;
} output_node;

/* Counted with g_atomic_rc_box. */
struct tfcap_program {
  syntax tree;
  tfcap_program *original; /* Of a copy: owns the strings in its nodes. */
  GArray *nodes;
  GHashTable *names; /* The nodes' indices, by the names of results. Copies share it. */
  GArray *outputs;   /* Of output_node. Copies share it. */
  GMutex lock;       /* Guards the values' numbers and formulas. */
};

static inline node *program_node(const tfcap_program *self, int index) {
  return &g_array_index(self->nodes, node, (guint)index);
}

static inline output_node *program_output(const tfcap_program *self, int index) {
  return &g_array_index(self->outputs, output_node, (guint)index);
}

/* Taking the lock changes nothing that a caller sees. */
static inline GMutexLocker *program_lock(const tfcap_program *self) {
  return g_mutex_locker_new((GMutex *)&self->lock);
}

/* Gives the node of `in` or of a named result. False if there is no such name. */
bool program_find_result(const tfcap_program *self, const char *name, int *index);
/* The same, but it fails and suggests the nearest name. */
tfcap_status program_resolve_result(const tfcap_program *self, position at, const char *name,
                                    int *index);

/* Takes both in place of its own, and publishes the stage. */
void node_replace_stage(node *self, stage *own, value *values);

/* The node whose result any of its inputs feeds back, or 0. */
int node_feedback(const node *self);

/* Whether it is run for what it does, even if nothing uses its result. */
bool node_has_effect(const node *self);

/* Whether a node's result is boxes. */
bool program_gives_boxes(const tfcap_program *self, int index);

/* The text that a parameter was given, or NULL if the graph text leaves it out. */
const char *node_text(const node *self, const char *param);
/* What the metadata of an `attach` goes by. */
const char *node_attachment_id(const node *self);

/* One that has only node 0 so far. */
tfcap_program *program_new(void);

value *values_copy(const value *values, const stage *of);
void values_free(value *values, const stage *of);
