#include "fields.h"

static GstClockTime later_by(GstClockTime time, GstClockTime span) {
  return GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(span) ? time + span
                                                                        : GST_CLOCK_TIME_NONE;
}

static GstClockTime frame_period(const GstVideoInfo *info) {
  return info->fps_n > 0 ? gst_util_uint64_scale_int(GST_SECOND, info->fps_d, info->fps_n)
                         : GST_CLOCK_TIME_NONE;
}

/* Guesses the frame period of a stream that has neither durations nor a frame rate, as from RTP. */
static GstClockTime guess_period(Times times) {
  const GstClockTime usual = GST_SECOND / 30, step = (GstClockTime)times.step;
  return step >= usual / 2 && step <= 3 * usual ? step : usual;
}

/* Halves a frame's time between its fields. Played backwards, the later field is launched first. */
static void split(const GstVideoInfo *info, FieldLaunch launches[2]) {
  const GstClockTime whole =
      GST_CLOCK_TIME_IS_VALID(launches->duration) ? launches->duration : frame_period(info);
  const GstClockTime half = GST_CLOCK_TIME_IS_VALID(whole) ? whole / 2 : whole;
  launches[1] = launches[0];
  launches[1].flags |= TFCAP_FRAME_SECOND_FIELD;
  launches[1].is_repeat = true;

  const bool backwards = launches->times.rate < 0;
  FieldLaunch *earlier = &launches[backwards], *later = &launches[!backwards];
  earlier->duration = half;
  later->duration = GST_CLOCK_TIME_IS_VALID(whole) ? whole - half : whole;
  const GstClockTime delay = GST_CLOCK_TIME_IS_VALID(half) ? half : guess_period(later->times) / 2;
  later->pts = later_by(later->pts, delay);
  later->times.stream_time = later_by(later->times.stream_time, delay);
  if (!backwards)
    later->times.running_time =
        later_by(later->times.running_time, (GstClockTime)((double)delay / later->times.rate));
}

static guint plan_single_field(const GstVideoInfo *info, unsigned frames_out, GstBuffer *buffer,
                               bool top_first, FieldLaunch out[2], Error *error) {
  if (!GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD))
    return FAIL(error, STREAM, FORMAT,
                "the caps have interlace-mode=alternate, and a buffer's flags do not say which "
                "field it is");
  const bool is_second = GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF) != top_first;
  /* Some sources give both fields the times of their frame. */
  if (GST_BUFFER_DURATION_IS_VALID(buffer) && buffer->duration > frame_period(info) / 4 * 3) {
    split(info, out);
    *out = out[is_second];
    out->is_repeat = false;
  }
  if (is_second) out->flags |= TFCAP_FRAME_SECOND_FIELD;
  out->is_silent = frames_out == 1 && is_second;
  out->frame_pts = out->pts, out->frame_duration = later_by(out->duration, out->duration);
  return 1;
}

guint fields_plan(const Format *format, unsigned frames_out, GstBuffer *buffer, Times times,
                  FieldLaunch out[2], Error *error) {
  const GstVideoInfo *info = &format->info;
  *out = (FieldLaunch){
      0, buffer->pts, buffer->duration, times, .frame_pts = buffer->pts, buffer->duration};
  if (!format->media.interlaced) return 1;
  if (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
      !GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)) {
    out->flags = TFCAP_FRAME_PROGRESSIVE;
    return 1;
  }
  /* As in GStreamer's own frames, a frame with both fields has the bottom one first, unless the
   * caps or the buffer's flags say otherwise. */
  bool top_first =
      format->media.alternate
          ? !format->media.bottom_field_first
          : GST_VIDEO_INFO_FIELD_ORDER(info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
                GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  top_first ^= times.rate < 0;
  if (top_first == format->media.bottom_field_first) out->flags = TFCAP_FRAME_OTHER_FIELD_FIRST;
  if (format->media.alternate)
    return plan_single_field(info, frames_out, buffer, top_first, out, error);
  if (frames_out != 2 || GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD)) return 1;
  split(info, out);
  return 2;
}

bool fields_are_pushed(const FieldLaunch *self, unsigned frames_out) {
  if (frames_out == 0) return !self->is_repeat;
  return frames_out == 2 || !(self->flags & TFCAP_FRAME_SECOND_FIELD);
}

void fields_stamp(const FieldLaunch *self, const Format *in, unsigned frames_out, GstBuffer *out) {
  if (!frames_out) return;
  GST_BUFFER_FLAG_UNSET(out, (guint)(GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
                                     GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD));
  if (self->is_repeat) GST_BUFFER_FLAG_UNSET(out, (guint)GST_BUFFER_FLAG_DISCONT);
  out->pts = frames_out == 1 ? self->frame_pts : self->pts;
  out->duration = frames_out == 1 ? self->frame_duration : self->duration;
  out->dts = GST_CLOCK_TIME_NONE;
  /* The offsets count the input's buffers, which no longer match the output's. */
  if (frames_out == 2 || in->media.alternate)
    out->offset = out->offset_end = GST_BUFFER_OFFSET_NONE;
}
