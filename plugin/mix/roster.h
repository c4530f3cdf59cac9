/* Which sink pads tfcapmix has and may have. The first buffer settles the size of its batch. Any thread may
 * call these. */
#pragma once

#include "core/engine.h"
#include "feed.h"

typedef struct {
  Engine *engine;
  int batch_size; /* Atomic, and -1 until it is settled. */
  /* Hold this lock from the choice of an item until its pad is added, so that no two requests get
   * the same item. */
  GRecMutex requests;
} Roster;

void roster_init(Roster *self, Engine *engine);
void roster_clear(Roster *self);

/* Returns an array of Feed. */
GPtrArray *roster_ref_feeds(const Roster *self);

/* Finds the item that a request of `sink_%u` or `src_%u` is for. Without a number in the name, that
 * is the first item that has no such pad. */
bool roster_choose_item(const Roster *self, GstPadTemplate *template, const char *pad_name,
                        guint *out, Error *error);

/* Settles the size of the batch, and checks that each input of the graph is fed. It does nothing if
 * the size is settled already. */
bool roster_settle(Roster *self, Error *error);
void roster_unsettle(Roster *self);

/* Once the batch is settled, this gives how many items `in` has for this program, which may be 0.
 * Fails for a pad that the program has no use for. */
bool roster_check(const Roster *self, const tfcap_program *program, guint *batch_size,
                  Error *error);

/* Whether the element has the pad PREFIX_ITEM. */
bool roster_has_pad(const Roster *self, const char *prefix, guint item);
