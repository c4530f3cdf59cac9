#include "output_caps.h"

#include "caps_fixate.h"
#include "log.h"

#define GST_CAT_DEFAULT log_caps

/* CUDA memory and overlays go only to an element that names them, not to one that takes anything. */
static GstCaps *with_feature_if_named(GstPad *pad, const GstCaps *offers, const char *feature) {
  g_autoptr(GstCaps) with = caps_by_feature(offers, feature, true),
                     without = caps_by_feature(offers, feature, false);
  if (gst_caps_is_empty(with) || gst_caps_is_empty(without)) return gst_caps_copy(offers);
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(pad, NULL),
                     named = caps_by_feature(taken, feature, true);
  const bool names_it = !gst_caps_is_empty(named);
  GST_DEBUG_OBJECT(pad, "caps with or without %s would do, and downstream %s it", feature,
                   names_it ? "names" : "does not name");
  return gst_caps_ref(names_it ? with : without);
}

static char *describe_size(const GstCaps *caps) {
  if (gst_caps_get_size(caps) == 0) return g_strdup("nothing that this device can");
  const GstStructure *first = gst_caps_get_structure(caps, 0);
  int width = 0, height = 0;
  if (!gst_structure_has_name(first, CAPS_RAW)) return gst_structure_to_string(first);
  if (!gst_structure_get(first, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL))
    return g_strdup("video");
  return g_strdup_printf("video of %dx%d", width, height);
}

static bool refuse(GstPad *pad, const GstCaps *possible, Error *error) {
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(pad, NULL);
  g_autofree char *given = describe_size(possible), *wanted = gst_caps_to_string(taken),
                  *conflict = caps_find_conflict(taken, possible);
  return FAIL(error, CORE, NEGOTIATION, "the graph gives %s, and downstream takes only %.400s%s%s",
              given, wanted, conflict ? "; tfcap cannot give " : "", conflict ? conflict : "");
}

/* Adds to the error for a graph such as `scale | pad(2)`, which cannot be told what size to
 * give. */
static void explain_sizing(const Route *route, Error *error) {
  const tfcap_sizing sizing = route_sizing(route);
  if (error && ((sizing.width.rule == TFCAP_SIDE_DERIVED && sizing.width.uses_wanted) ||
                (sizing.height.rule == TFCAP_SIDE_DERIVED && sizing.height.uses_wanted)))
    g_prefix_error(&error->cause, "stages change the size after a `scale` that has none, so ");
}

static void explain_fields(GstPad *pad, const Route *route, const Format *in, Error *error) {
  if (!error || !in->media.interlaced) return;
  const unsigned frames = route->frames;
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(pad, NULL);
  if (gst_caps_get_size(taken) == 0) return;
  const GstStructure *first = gst_caps_get_structure(taken, 0);
  int rate[2];
  if (frames == 0 && (in->media.alternate || field_is(first, "interlace-mode", "progressive")))
    g_prefix_error(&error->cause,
                   "the video stays interlaced unless the graph has `deinterlace`: ");
  else if (frames == 2 && gst_structure_get_fraction(first, "framerate", &rate[0], &rate[1]) &&
           gst_util_fraction_compare(rate[0], rate[1], in->info.fps_n, in->info.fps_d) == 0)
    g_prefix_error(&error->cause,
                   "`deinterlace` doubles the frame rate unless it has rate=frame: ");
}

/* A program that fails on this input may yet work once it is told the size that downstream wants. */
static bool check_input(const Route *route, const Format *in, Error *error) {
  tfcap_media own;
  return (!in->media.rank && !route_sizing(route).is_array) ||
         succeeded(format_ask_output(route, in, NULL, &own), error);
}

/* The output's size follows the ratio of the two pixel aspects, so a nonsensical aspect can make it
 * absurdly large. */
static bool check_pixel_shape(const Format *in, const GstCaps *chosen, Error *error) {
  enum { MOST_STRETCH = 100 };
  const GstStructure *fields = gst_caps_get_structure(chosen, 0);
  int par_n = 0, par_d = 0, width = 0, height = 0;
  if (in->media.rank || !gst_structure_get_fraction(fields, "pixel-aspect-ratio", &par_n, &par_d) ||
      par_n <= 0)
    return true;
  gst_structure_get(fields, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  const double stretch = (double)in->info.par_n * par_d / ((double)in->info.par_d * par_n);
  if (MAX(stretch, 1 / stretch) <= MOST_STRETCH || MAX(width, height) < TFCAP_MAX_SIDE) return true;
  return FAIL(
      error, CORE, NEGOTIATION,
      "tfcap cannot turn pixel-aspect-ratio=%d/%d into %d/%d: the picture would be more than "
      "%d pixels a side",
      in->info.par_n, in->info.par_d, par_n, par_d, TFCAP_MAX_SIDE);
}

static GstCaps *choose_offer(GstPad *pad, const CapsRules *rules, GstCaps *input, const Format *in,
                             Error *error) {
  /* Fixed caps without an interlace mode mean progressive video, whereas a query would leave the
   * mode open. */
  const bool deinterlaces = rules->route.frames;
  g_autoptr(GstCaps) settled = gst_caps_copy(input);
  if (deinterlaces && !in->media.rank && !in->media.interlaced)
    gst_caps_set_simple(settled, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  g_autoptr(GstCaps) possible = caps_outputs(rules, settled);
  g_autoptr(GstCaps) answer =
      caps_strip_tensors(gst_pad_peer_query_caps(pad, possible), rules->route.program);
  g_autoptr(GstCaps) offers = gst_caps_intersect_full(answer, possible, GST_CAPS_INTERSECT_FIRST);
  GST_DEBUG_OBJECT(pad, "of the input %" GST_PTR_FORMAT " the graph can make %" GST_PTR_FORMAT,
                   (void *)input, (void *)possible);
  GST_DEBUG_OBJECT(pad, "of those, downstream takes %" GST_PTR_FORMAT, (void *)offers);
  if (gst_caps_get_size(offers) == 0) {
    refuse(pad, possible, error);
    explain_sizing(&rules->route, error);
    explain_fields(pad, &rules->route, in, error);
    return NULL;
  }
  g_autoptr(GstCaps) in_memory = with_feature_if_named(pad, offers, FEATURE_CUDA),
                     suited = with_feature_if_named(pad, in_memory, FEATURE_OVERLAY);
  g_autoptr(GstCaps) chosen =
      caps_strip_tensors(caps_fixate(&rules->route, in, input, suited), rules->route.program);
  if (!check_pixel_shape(in, chosen, error)) return NULL;
  GST_INFO_OBJECT(pad, "chose %" GST_PTR_FORMAT ", %s", (void *)chosen,
                  gst_caps_is_subset(chosen, input) ? "because downstream takes the input's caps"
                  : gst_caps_is_fixed(offers)       ? "the only caps that will do"
                                                    : "which changes the input least");
  return g_steal_pointer(&chosen);
}

/* A decoder accepts no caps without their `tensors`, which tensor_groups_announce adds and checks. */
static bool is_accepted(GstPad *pad, const Route *route, GstCaps *caps) {
  if (!program_find_port(route->program, TFCAP_PORT_ATTACHED_ARRAY))
    return gst_pad_peer_query_accept_caps(pad, caps);
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(pad, caps);
  return !gst_caps_is_empty(taken);
}

/* Tries again if downstream refuses caps that it has just offered, as happens when an application
 * changes a capsfilter between the two queries. */
GstCaps *output_caps_choose(GstPad *pad, const CapsRules *rules, GstCaps *input, const Format *in,
                            Error *error) {
  enum { MOST_TRIES = 4 };
  if (!check_input(&rules->route, in, error)) return NULL;
  for (int tries = 1;; tries++) {
    g_autoptr(GstCaps) chosen = choose_offer(pad, rules, input, in, error);
    if (!chosen || is_accepted(pad, &rules->route, chosen)) return g_steal_pointer(&chosen);
    GST_INFO_OBJECT(pad, "downstream refuses those caps after all");
    if (tries == MOST_TRIES) return (void)refuse(pad, chosen, error), NULL;
  }
}
