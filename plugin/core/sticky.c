#include "sticky.h"

#include <stdbool.h>

static void unref_event(void *event) { gst_event_unref(event); }

GPtrArray *sticky_new(void) { return g_ptr_array_new_with_free_func(unref_event); }

/* Whether `event` replaces `old`, by the rules of GstPad: a new stream ends the tags, a flush ends
 * the segment, and some types have one event for each name. */
static bool replaces(GstEvent *event, GstEvent *old) {
  const GstEventType type = GST_EVENT_TYPE(event), old_type = GST_EVENT_TYPE(old);
  const GstStructure *fields = gst_event_get_structure(event);
  const bool is_start = type == GST_EVENT_STREAM_START, is_flush = type == GST_EVENT_FLUSH_STOP;
  if ((is_start && old_type == GST_EVENT_TAG) || (is_flush && old_type == GST_EVENT_SEGMENT) ||
      ((is_start || is_flush) && old_type == GST_EVENT_STREAM_GROUP_DONE))
    return true;
  return type == old_type && (!(type & GST_EVENT_TYPE_STICKY_MULTI) || !fields ||
                              gst_event_has_name(old, gst_structure_get_name(fields)));
}

GPtrArray *sticky_with(GPtrArray *self, GstEvent *event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  const bool is_kept =
      GST_EVENT_IS_STICKY(event) && type != GST_EVENT_CAPS && type != GST_EVENT_EOS;
  if (!is_kept && type != GST_EVENT_FLUSH_STOP) return self;
  g_autoptr(GPtrArray) before = self;
  GPtrArray *after = sticky_new();
  int place = 0;
  for (guint i = 0; i < before->len; i++) {
    GstEvent *old = before->pdata[i];
    if (replaces(event, old)) continue;
    g_ptr_array_add(after, gst_event_ref(old));
    place += GST_EVENT_TYPE(old) <= type;
  }
  if (is_kept) g_ptr_array_insert(after, place, gst_event_ref(event));
  return after;
}
