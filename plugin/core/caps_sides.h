/* The widths and heights that a program offers downstream. */
#pragma once

#include "format.h"

/* The names of the caps fields for the two axes. */
extern const char *const side_fields[2];

bool both_sides_are(const tfcap_sizing *sizing, tfcap_side_rule rule);

/* `made` is what the program makes of this input, or NULL if that is not known. Even a fixed side then
 * stays open, so that an application can link first and set a structural value later. */
void set_sides(GstCaps *caps, const tfcap_sizing *sizing, const GstStructure *from,
               const tfcap_media *made);

/* Adds the other sizes that a side derived by a `scale` can have: rounded, as for an encoder that
 * takes only even sides, or suited to square pixels. Takes ownership of `caps`, which have the
 * sides of `made`. */
GstCaps *with_other_sides(GstCaps *caps, const Route *route, const tfcap_sizing *sizing,
                          const tfcap_media *in, const tfcap_media *made);
