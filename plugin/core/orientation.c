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

void orientation_send_again(GstPad *sink, GstPad *source, bool cleared) {
  GstEvent *event = NULL;
  for (guint i = 0; (event = gst_pad_get_sticky_event(sink, GST_EVENT_TAG, i)); i++) {
    if (orientation_of_tags(event, &(tfcap_orientation){0}))
      gst_pad_push_event(source, cleared ? orientation_clear(event) : event);
    else
      gst_event_unref(event);
  }
}
