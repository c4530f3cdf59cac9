#include "queries.h"

#include "seek.h"

/* Takes ownership of `all`. */
static void answer_with(GstQuery *query, GstCaps *all) {
  g_autoptr(GstCaps) ours = all;
  GstCaps *filter = NULL;
  gst_query_parse_caps(query, &filter);
  if (filter) gst_caps_take(&ours, gst_caps_intersect_full(filter, ours, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result(query, ours);
}

/* Each input may have any format, size and rate, whatever the outputs have. */
static GstCaps *input_caps(Engine *engine) {
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_autoptr(GstCaps) pictures = format_picture_caps(true);
  return device_may_use_cuda(engine->device, &settings)
             ? g_steal_pointer(&pictures)
             : caps_by_feature(pictures, FEATURE_CUDA, false);
}

/* Besides the buffers on the device, a pad holds the picture that it may repeat, and queues the next one.
 * Only the pool of a source that runs ahead grows to hold bundles. */
static bool offer_memory(Engine *engine, Feed *feed, GstQuery *query) {
  enum { USUAL_DEPTH = 4, HELD = 2 };
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_auto(Target) target = device_copy_target(engine->device);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  guint depth = setups_depth(engine->setups);
  if (!depth)
    depth = settings.config.frames_in_flight ? settings.config.frames_in_flight : USUAL_DEPTH;
  if (!target.device || !program) return false;
  PortConfig config = {.target = &target,
                       depth + HELD,
                       .stream =
                           device_ref_shared_stream(engine->device, feed_identity(feed).item)};
  const bool offered = input_port_offer_memory(feed_port(feed), &config, program, query);
  gst_clear_mini_object(&config.stream);
  return offered;
}

QueryResult queries_answer_upstream(Engine *engine, Feed *feed, GstQuery *query) {
  GstCaps *caps = NULL;
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_CAPS: answer_with(query, input_caps(engine)); return QUERY_ANSWERED;
  case GST_QUERY_ACCEPT_CAPS:
    /* Any pictures are accepted, so that those that will not do get an error that explains it. */
    gst_query_parse_accept_caps(query, &caps);
    gst_query_set_accept_caps_result(query, gst_caps_get_size(caps) &&
                                                caps_are_pictures(gst_caps_get_structure(caps, 0)));
    return QUERY_ANSWERED;
  case GST_QUERY_ALLOCATION:
    return offer_memory(engine, feed, query) ? QUERY_ANSWERED : QUERY_FAILED;
  case GST_QUERY_CONTEXT:
    return device_answer_context(engine->device, query) ? QUERY_ANSWERED : QUERY_NOT_OURS;
  default: return QUERY_NOT_OURS;
  }
}

/* The size and the format are chosen once the inputs are known. A pad that the graph does not name links
 * with anything, and gets its error then. */
static GstCaps *output_caps(Engine *engine, GstPad *pad) {
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  g_autoptr(OutputPort) port = outputs_find_pad(engine->outputs, pad);
  const char *name = port ? output_port_role(port).name : NULL;
  if (!program || !program_get_port(program, TFCAP_PORT_OUTPUT, name, NULL))
    return gst_caps_new_any();
  const CapsRules rules = engine_rules(engine, &settings, (Route){program, name});
  g_autoptr(GstCaps) inputs = input_caps(engine);
  return caps_outputs(&rules, inputs);
}

/* The duration is that of the longest input. It is unknown if any input does not know its own. */
static bool answer_duration(const Roster *roster, GstQuery *query) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(roster);
  GstFormat format = GST_FORMAT_UNDEFINED;
  gint64 longest = -1, own = 0;
  gst_query_parse_duration(query, &format, NULL);
  for (guint i = 0; format == GST_FORMAT_TIME && i < feeds->len; i++) {
    if (!gst_pad_peer_query_duration(feeds->pdata[i], format, &own) || own < 0) return false;
    longest = MAX(longest, own);
  }
  if (longest >= 0) gst_query_set_duration(query, format, longest);
  return longest >= 0;
}

static void answer_seeking(const Roster *roster, GstQuery *query) {
  GstFormat format = GST_FORMAT_UNDEFINED;
  gst_query_parse_seeking(query, &format, NULL, NULL, NULL);
  gst_query_set_seeking(query, format, format == GST_FORMAT_TIME && seek_is_possible(roster), 0,
                        -1);
}

QueryResult queries_answer_downstream(const Roster *roster, GstPad *pad, GstQuery *query) {
  Engine *engine = roster->engine;
  bool answered = true;
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_CAPS: answer_with(query, output_caps(engine, pad)); break;
  case GST_QUERY_ACCEPT_CAPS: gst_query_set_accept_caps_result(query, TRUE); break;
  case GST_QUERY_POSITION: answered = engine_answer_position(engine, pad, query); break;
  case GST_QUERY_DURATION: answered = answer_duration(roster, query); break;
  case GST_QUERY_SEEKING: answer_seeking(roster, query); break;
  case GST_QUERY_SCHEDULING: gst_query_add_scheduling_mode(query, GST_PAD_MODE_PUSH); break;
  case GST_QUERY_CONTEXT:
    return device_answer_context(engine->device, query) ? QUERY_ANSWERED : QUERY_NOT_OURS;
  default: return QUERY_NOT_OURS;
  }
  return answered ? QUERY_ANSWERED : QUERY_FAILED;
}
