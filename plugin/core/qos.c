#include "qos.h"

#include "log.h"

#define GST_CAT_DEFAULT log_element

struct Qos {
  GstElement *element;
  GMutex lock;
  GstClockTime earliest; /* The running time up to which frames are late. */
  double proportion;
  guint64 processed, dropped;
};

Qos *qos_new(GstElement *element) {
  Qos *self = g_new0(Qos, 1);
  self->element = element;
  g_mutex_init(&self->lock);
  qos_reset(self);
  return self;
}

void qos_free(Qos *self) {
  g_mutex_clear(&self->lock);
  g_free(self);
}

void qos_reset(Qos *self) {
  LOCKED(&self->lock);
  self->earliest = GST_CLOCK_TIME_NONE;
  self->proportion = 1;
  self->processed = self->dropped = 0;
}

void qos_update(Qos *self, GstEvent *event) {
  GstClockTimeDiff lateness = 0;
  GstClockTime time = GST_CLOCK_TIME_NONE;
  LOCKED(&self->lock);
  gst_event_parse_qos(event, NULL, &self->proportion, &lateness, &time);
  self->earliest = GST_CLOCK_TIME_IS_VALID(time) ? time + (GstClockTime)lateness : time;
}

/* Counts the frame, and returns a QoS message if it is late, or else NULL. */
static GstMessage *judge(Qos *self, const FieldLaunch *frame) {
  enum { FULL_QUALITY = 1000000 };
  const Times times = frame->times;
  LOCKED(&self->lock);
  if (!GST_CLOCK_TIME_IS_VALID(self->earliest) || times.running_time > self->earliest) {
    self->processed++;
    return NULL;
  }
  GstMessage *message = gst_message_new_qos(GST_OBJECT(self->element), FALSE, times.running_time,
                                            times.stream_time, frame->pts, frame->duration);
  gst_message_set_qos_values(message, GST_CLOCK_DIFF(times.running_time, self->earliest),
                             self->proportion, FULL_QUALITY);
  gst_message_set_qos_stats(message, GST_FORMAT_BUFFERS, self->processed, ++self->dropped);
  return message;
}

bool qos_drops(Qos *self, const FieldLaunch *frame) {
  GstMessage *message = judge(self, frame);
  if (!message) return false;
  GST_DEBUG_OBJECT(self->element, "dropping the late frame at %" GST_TIME_FORMAT,
                   GST_TIME_ARGS(frame->pts));
  gst_element_post_message(self->element, message);
  return true;
}
