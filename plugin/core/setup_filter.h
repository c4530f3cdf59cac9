/* What a setup asks of the library. */
#pragma once

#include "setup.h"

/* A filter config together with the arrays that it points to, so the struct must not be copied. It
 * borrows the setup's media. */
typedef struct {
  tfcap_filter_config config;
  tfcap_named_media inputs[TFCAP_MAX_INPUTS], outputs[TFCAP_MAX_OUTPUTS];
  tfcap_item_kind kinds[TFCAP_MAX_INPUTS];
  size_t picked_kinds[TFCAP_MAX_INPUTS];
} FilterConfig;

/* Describes the ports that the setup has so far. */
void setup_describe(const Setup *self, FilterConfig *out);

/* Compiles the kernels. `out` is NULL for a setup that needs no filter. */
bool setup_make_filter(const Setup *self, const Settings *settings, tfcap_filter **out,
                       Error *error);

/* Fails for what would otherwise show only with the first frames. `pageable` describes the inputs. */
bool setup_check(const Setup *self, bool pageable, Error *error);

/* Returns NULL if the filter of `self`, which may be NULL, serves `next` too. Otherwise it
 * describes the first difference, for the log. */
const char *setup_difference(const Setup *self, const Setup *next);

/* Whether live values have moved a Bayer picture so that an output's caps name the wrong pattern. */
bool setup_has_wrong_pattern(const Setup *self);

/* Fails if this output, which is no item, would be a batch of pictures. */
bool route_check_single(const Route *route, const Format *in, const GstPad *pad, bool mixes,
                        Error *error);
