#include "orientation.h"

#include <gst/video/video.h>

/* The two enums list the same moves in the same order. */
G_STATIC_ASSERT((int)GST_VIDEO_ORIENTATION_UR_LL == (int)TFCAP_ORIENTATION_TRANSVERSE);

bool orientation_of_tags(GstEvent *event, tfcap_orientation *out) {
  GstTagList *tags = NULL;
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  gst_event_parse_tag(event, &tags);
  if (!gst_video_orientation_from_tag(tags, &method)) return false;
  *out = (tfcap_orientation)method;
  return true;
}

GstEvent *orientation_clear(GstEvent *event) {
  GstTagList *tags = NULL;
  if (!orientation_of_tags(event, &(tfcap_orientation){0})) return event;
  gst_event_parse_tag(event, &tags);
  tags = gst_tag_list_copy(tags);
  gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  GstEvent *cleared = gst_event_new_tag(tags);
  gst_event_set_seqnum(cleared, gst_event_get_seqnum(event));
  gst_event_unref(event);
  return cleared;
}

typedef struct {
  GstPad *source;
  bool cleared, only_tags;
} Sending;

static gboolean send_event(GstPad *sink G_GNUC_UNUSED, GstEvent **event, void *data) {
  const Sending *self = data;
  const bool is_tag = GST_EVENT_TYPE(*event) == GST_EVENT_TAG;
  if (self->only_tags ? !is_tag : GST_EVENT_TYPE(*event) <= GST_EVENT_CAPS) return TRUE;
  GstEvent *own = gst_event_ref(*event);
  gst_pad_push_event(self->source, is_tag && self->cleared ? orientation_clear(own) : own);
  return TRUE;
}

void orientation_send_events(GstPad *sink, GstPad *source, bool cleared, bool only_tags) {
  gst_pad_sticky_events_foreach(sink, send_event, &(Sending){source, cleared, only_tags});
}
