#include "seek.h"

bool seek_is_possible(const Roster *roster) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(roster);
  gboolean seekable = feeds->len > 0;
  for (guint i = 0; seekable && i < feeds->len; i++) {
    g_autoptr(GstQuery) query = gst_query_new_seeking(GST_FORMAT_TIME);
    g_autoptr(GstBuffer) still = feed_ref_still(feeds->pdata[i]);
    seekable = gst_pad_is_linked(feeds->pdata[i]);
    if (!still && gst_pad_peer_query(feeds->pdata[i], query))
      gst_query_parse_seeking(query, NULL, &seekable, NULL, NULL);
  }
  return seekable;
}

static void send_numbered(GstPad *pad, GstEvent *event, guint32 seqnum) {
  gst_event_set_seqnum(event, seqnum);
  gst_pad_send_event(pad, event);
}

/* A decoder of one picture either refuses a seek or has nothing at its time. So the pad is given what
 * upstream would send after a seek to its start. */
static GstPadProbeReturn replay_still(GstPad *peer G_GNUC_UNUSED, GstPadProbeInfo *info,
                                      void *feed) {
  g_autoptr(GstBuffer) still = feed_ref_still(feed);
  g_autoptr(GstEvent) segment = gst_pad_get_sticky_event(feed, GST_EVENT_SEGMENT, 0);
  if (GST_EVENT_TYPE(info->data) != GST_EVENT_SEEK || !still || !segment) return GST_PAD_PROBE_OK;
  const guint32 seqnum = gst_event_get_seqnum(info->data);
  send_numbered(feed, gst_event_new_flush_start(), seqnum);
  send_numbered(feed, gst_event_new_flush_stop(TRUE), seqnum);
  send_numbered(feed, gst_event_copy(segment), seqnum);
  feed_queue_again(feed, g_steal_pointer(&still));
  send_numbered(feed, gst_event_new_eos(), seqnum);
  return GST_PAD_PROBE_DROP;
}

/* Each input would move to a key frame of its own, and they would then play out of step. */
static GstEvent *made_accurate(GstEvent *given) {
  g_autoptr(GstEvent) seek = given;
  double rate = 1;
  GstFormat format = GST_FORMAT_UNDEFINED;
  GstSeekFlags flags = GST_SEEK_FLAG_NONE;
  GstSeekType start_type = GST_SEEK_TYPE_NONE, stop_type = GST_SEEK_TYPE_NONE;
  gint64 start = 0, stop = 0;
  gst_event_parse_seek(seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  flags &= (GstSeekFlags) ~(GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST);
  GstEvent *accurate = gst_event_new_seek(rate, format, flags | GST_SEEK_FLAG_ACCURATE, start_type,
                                          start, stop_type, stop);
  gst_event_set_seqnum(accurate, gst_event_get_seqnum(seek));
  return accurate;
}

bool seek_send(const Roster *roster, GstEvent *seek,
               gboolean (*forward)(GstAggregator *, GstEvent *)) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(roster);
  g_autofree GstPad **peers = g_new0(GstPad *, feeds->len);
  g_autofree gulong *probes = g_new0(gulong, feeds->len);
  for (guint i = 0; i < feeds->len; i++)
    if ((peers[i] = gst_pad_get_peer(feeds->pdata[i])))
      probes[i] = gst_pad_add_probe(peers[i], GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, replay_still,
                                    gst_object_ref(feeds->pdata[i]), gst_object_unref);
  const bool done = forward(GST_AGGREGATOR(roster->engine->element), made_accurate(seek));
  for (guint i = 0; i < feeds->len; i++) {
    if (probes[i]) gst_pad_remove_probe(peers[i], probes[i]);
    gst_clear_object(&peers[i]);
  }
  return done;
}
