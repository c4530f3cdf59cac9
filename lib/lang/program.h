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
  /* For each input, the node whose result it gets from the frame before, or 0. That node does not
   * come earlier in the program. On a first frame, the node in `inputs` stands in for it. */
  int fed_back[MAX_INPUTS];
  value *values;             /* By parameter. */
  tfcap_media array;         /* What `load`, `state` or `extra` gives. */
  bool is_measured;          /* An argument of a later stage uses its size. */
  const char *input_name;    /* Set only for a named input. */
  const char *output_name;   /* The NAME of `m.NAME`. */
  const char *const *labels; /* For a stage that makes boxes, the class names, or NULL. */
  /* The output whose wanted size the node sees: the first that uses the node, or else the main one.
   * A node that feeds a grid has NO_OUTPUT. */
  int output;
  int written; /* The node's index in the order of the text, before feedback reordered the nodes. */
} node;

typedef struct {
  const char *name; /* NULL for the main output, which comes first. */
  int node;
} output_node;

/* Counted with g_atomic_rc_box. */
struct tfcap_program {
  syntax tree;
  tfcap_program *original; /* In a copy, the program that owns the nodes' strings. */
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

/* This accepts a const program, because taking the lock changes nothing that a caller sees. */
static inline GMutexLocker *program_lock(const tfcap_program *self) {
  return g_mutex_locker_new((GMutex *)&self->lock);
}

/* Gives the node of `in` or of a named result. False if there is no such name. */
bool program_find_result(const tfcap_program *self, const char *name, int *index);
/* As program_find_result, but an unknown name is an error that suggests the nearest one. */
tfcap_status program_resolve_result(const tfcap_program *self, position at, const char *name,
                                    int *index);

/* Replaces the node's stage and values, and takes ownership of the new ones. It also calls
 * stage_publish. */
void node_replace_stage(node *self, stage *own, value *values);

/* The node whose result this node reads from the frame before, or 0. */
int node_feedback(const node *self);

/* Whether the node has a side effect, and so runs even if nothing uses its result. */
bool node_has_effect(const node *self);

/* Whether a node's result is boxes. */
bool program_gives_boxes(const tfcap_program *self, int index);

/* The text that a parameter was given, or NULL if the graph text leaves it out. */
const char *node_text(const node *self, const char *param);
/* The id that the metadata of an `attach` gets: its `id` parameter, or else its label. */
const char *node_attachment_id(const node *self);

/* Makes a program that has only node 0, the input. */
tfcap_program *program_new(void);

value *values_copy(const value *values, const stage *of);
void values_free(value *values, const stage *of);
