/* The widths and heights that a program offers downstream. */
#pragma once

#include "format.h"

/* The field for each axis. */
extern const char *const side_fields[2];

bool both_sides_are(const tfcap_sizing *sizing, tfcap_side_rule rule);

/* `made` is what the program makes of this input, or NULL if that is not known. Even a fixed side then
 * stays open, so that an application can link first and set a structural value later. */
void set_sides(GstCaps *caps, const tfcap_sizing *sizing, const GstStructure *from,
               const tfcap_media *made);

/* A side that a `scale` works out can follow downstream: it can be rounded, as for an encoder that takes
 * only even ones, and it can suit square pixels. Takes `caps`, which have the sides of `made`. */
GstCaps *with_other_sides(GstCaps *caps, const Route *route, const tfcap_sizing *sizing,
                          const tfcap_media *in, const tfcap_media *made);
