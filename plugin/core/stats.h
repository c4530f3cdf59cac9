/* The `stats` property: the counts of all of an element's filters since its start. Any thread may call
 * these. */
#pragma once

#include "error.h"

typedef struct Stats Stats;

Stats *stats_new(void);
void stats_free(Stats *self);

/* Starts from zero. `device` is NULL until there is one. */
void stats_restart(Stats *self, const tfcap_device *device);
/* Counts `filter`, which may be NULL, from now on. The previous filter may then be freed. */
void stats_follow(Stats *self, tfcap_filter *filter);

tfcap_filter_stats stats_total(Stats *self);
GstStructure *stats_structure(Stats *self);
