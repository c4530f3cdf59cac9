#include "kinds.h"

enum { MOST_SPARE_KINDS = 8 };

static void clear_kind(void *data) { gst_caps_unref(((Kind *)data)->caps); }

static void append(GArray *kinds, Kind kind, guint age) {
  gst_caps_ref(kind.caps);
  kind.age = age;
  g_array_append_val(kinds, kind);
}

/* Returns the index of a kind that will do, or else the length of the array. An item that is not
 * written needs no output. */
static guint find(const GArray *kinds, const Kind *needed) {
  guint i = 0;
  for (; i < kinds->len; i++) {
    const Kind *each = &g_array_index(kinds, Kind, i);
    if (media_are_equal(&each->input, &needed->input) &&
        (!needed->output.format || media_are_equal(&each->output, &needed->output)))
      break;
  }
  return i;
}

static void drop_oldest_spares(GArray *kinds) {
  for (;;) {
    guint spares = 0, oldest = 0, age = 0;
    for (guint i = 1; i < kinds->len; i++) {
      const guint own = g_array_index(kinds, Kind, i).age;
      spares += own > 0;
      if (own > age) age = own, oldest = i;
    }
    if (spares <= MOST_SPARE_KINDS && kinds->len <= TFCAP_MAX_INPUTS) return;
    g_array_remove_index(kinds, oldest);
  }
}

GArray *kinds_for(const GArray *known, const Kind *needed, guint count, guint *indices) {
  GArray *kinds = g_array_new(FALSE, FALSE, sizeof(Kind));
  g_array_set_clear_func(kinds, clear_kind);
  for (guint i = 0; known && i < known->len; i++) {
    const Kind *each = &g_array_index(known, Kind, i);
    if (!each->is_stand_in) append(kinds, *each, each->age + 1);
  }
  const guint kept = kinds->len;
  for (guint i = 0; i < count; i++) {
    const guint index = find(kinds, &needed[i]);
    if (index == kinds->len) append(kinds, needed[i], 0);
    g_array_index(kinds, Kind, index).age = 0;
    g_array_index(kinds, Kind, index).is_stand_in &= needed[i].is_stand_in;
  }
  if (kinds->len > kept) drop_oldest_spares(kinds);
  for (guint i = 0; i < count; i++) indices[i] = find(kinds, &needed[i]);
  return kinds;
}
