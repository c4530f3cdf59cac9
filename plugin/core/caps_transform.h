/* Which caps a program leads to on the other pad. */
#pragma once

#include "format.h"

/* Everything that decides the caps, as it was at one moment, so that a whole query gets one answer.
 * It only borrows what it points to. */
typedef struct {
  Route route;        /* Its program is NULL for a graph that is bad or lacks the output. */
  GstCaps *described; /* The output-caps property, or NULL. */
  bool cuda;          /* CUDA memory can be used. */
  bool adds_borders;
  bool may_turn; /* The orientation is not known yet, so the sides may still be swapped. */
  tfcap_orientation orientation;
} CapsRules;

/* The field of video caps that tensor_groups.c fills in, once all other caps are chosen. */
#define TENSORS_FIELD "tensors"

/* Takes ownership of `caps`, and returns them without that field if the program, which may be
 * NULL, attaches arrays. */
GstCaps *caps_strip_tensors(GstCaps *caps, const tfcap_program *program);

/* The caps that the source pad can have when the sink pad has `caps`. */
GstCaps *caps_outputs(const CapsRules *rules, const GstCaps *caps);

/* Answers a caps query on the pad opposite to `other`, whose peer it asks. `filter` may be NULL. */
GstCaps *caps_across(const CapsRules *rules, GstPad *other, GstCaps *filter);
