/* Which caps a program leads to on the other pad. */
#pragma once

#include "format.h"

/* All that decides the caps, as it was at one moment, so that a whole query gets one answer. */
typedef struct {
  tfcap_program *program; /* NULL for a graph that is bad. */
  GstCaps *described;     /* The output-caps property, or NULL. */
  bool cuda;              /* CUDA memory can be used. */
  tfcap_orientation orientation;
  bool may_turn; /* The orientation is not known yet, so the sides may still be swapped. */
} CapsRules;

void caps_rules_clear(CapsRules *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CapsRules, caps_rules_clear)

/* The caps that the source pad can have when the sink pad has `caps`. */
GstCaps *caps_outputs(const CapsRules *rules, const GstCaps *caps);
/* The reverse. `offered` is what upstream has, or NULL. */
GstCaps *caps_inputs(const CapsRules *rules, const GstCaps *caps, const GstCaps *offered);

/* Answers a caps query on the pad opposite to `other`, whose peer it asks. `filter` may be NULL. */
GstCaps *caps_across(const CapsRules *rules, GstPad *other, GstCaps *filter);
