/* Random changes of every kind on a playing pipeline, against a model of what each frame may hold. */
#include "element/support.h"

enum { EMPTY, REPORT, INVERT, FLIP, CROP, NUM_GRAPHS };
static const char *const graphs[] = {"", "mean | report; in", "invert", "flip", "crop(0, 0, 8, 6)"};

typedef struct {
  int graph, x, width; /* The last two are the crop's. */
} setting;

typedef struct {
  int width, height;
  guint oldest; /* The setting that was in force when the frame came. */
} source;

typedef struct {
  GstElement *pipeline, *tfcap;
  GRand *changes,
      *layouts; /* The first is the main thread's, and the second the streaming one's. */
  bool has_run; /* The graph has been tried on a picture. */

  GMutex lock; /* Guards what follows. */
  GCond arrived;
  GArray *settings; /* Each setting is listed here before it is applied. */
  guint in_force;
  GArray *sources; /* By the buffer's offset. */
  guint checked;   /* The offset after the latest frame's. */
} model;

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(self)->lock)

/* Frames */

static guint8 code_at(guint number, int component, int x, int y) {
  return (guint8)(component == 3 ? 255 : number * 3 + (guint)(component * 50 + x * 5 + y * 31));
}

static GstVideoInfo info_of(GstPad *pad) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  GstVideoInfo info;
  g_assert_true(gst_video_info_from_caps(&info, caps));
  return info;
}

/* Makes a frame that is plain, has padded rows or is part of a larger picture, whatever upstream
 * has been told. */
static GstBuffer *make_frame(GRand *random, const GstVideoInfo *info, guint number) {
  const int layout = g_rand_int_range(random, 0, 3), left = layout == 2 ? 3 : 0,
            top = layout == 2 ? 2 : 0;
  const int width = info->width + 2 * left, height = info->height + 2 * top;
  const int stride = 4 * width + (layout ? 4 * g_rand_int_range(random, 0, 9) : 0);
  const gsize bytes = (gsize)stride * (gsize)height;
  guint8 *data = g_malloc0(bytes);
  for (int i = 0; i < 4 * info->width * info->height; i++) {
    const int c = i % 4, x = i / 4 % info->width, y = i / 4 / info->width;
    data[(y + top) * stride + 4 * (x + left) + (int)info->finfo->poffset[c]] =
        code_at(number, c, x, y);
  }
  GstBuffer *buffer = gst_buffer_new_wrapped(data, bytes);
  if (layout)
    gst_buffer_add_video_meta_full(buffer, 0, info->finfo->format, (guint)width, (guint)height, 1,
                                   (gsize[GST_VIDEO_MAX_PLANES]){0},
                                   (int[GST_VIDEO_MAX_PLANES]){stride});
  if (layout == 2) add_crop(buffer, left, top, info->width, info->height);
  return buffer;
}

static GstPadProbeReturn replace_frame(GstPad *pad, GstPadProbeInfo *probe, void *data) {
  model *self = data;
  if (!(probe->type & GST_PAD_PROBE_TYPE_BUFFER)) return GST_PAD_PROBE_OK;
  g_autoptr(GstBuffer) given = probe->data;
  const GstVideoInfo info = info_of(pad);
  LOCKED(self);
  GstBuffer *made = probe->data = make_frame(self->layouts, &info, self->sources->len);
  gst_buffer_copy_into(made, given, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                       G_MAXSIZE);
  made->offset = self->sources->len;
  g_array_append_vals(self->sources, &(source){info.width, info.height, self->in_force}, 1);
  return GST_PAD_PROBE_OK;
}

/* The sink reads no meta, so the buffer has to be in the layout of its caps. */
static bool shows(const GstMapInfo *map, const GstVideoInfo *info, guint number, source in,
                  setting how) {
  const bool crops = how.graph == CROP;
  if (info->width != (crops ? how.width : in.width) || info->height != (crops ? 6 : in.height))
    return false;
  for (int i = 0; i < 4 * info->width * info->height; i++) {
    const int c = i % 4, x = i / 4 % info->width, y = i / 4 / info->width;
    const int from = how.graph == FLIP ? in.width - 1 - x
                     : crops           ? MIN(x + how.x, in.width - 1)
                                       : x;
    const int code = code_at(number, c, from, y);
    if (map->data[i - c + (int)info->finfo->poffset[c]] !=
        (how.graph == INVERT && c < 3 ? 255 - code : code))
      return false;
  }
  return true;
}

static GstPadProbeReturn check_frame(GstPad *pad, GstPadProbeInfo *probe, void *data) {
  model *self = data;
  if (!(probe->type & GST_PAD_PROBE_TYPE_BUFFER)) return GST_PAD_PROBE_OK;
  const GstVideoInfo info = info_of(pad);
  const guint number = (guint)GST_BUFFER_OFFSET(probe->data);
  GstMapInfo map;
  bool right = false;
  g_assert_true(gst_buffer_map(probe->data, &map, GST_MAP_READ));
  g_assert_cmpuint(map.size, ==, info.size);
  LOCKED(self);
  const source in = g_array_index(self->sources, source, number);
  for (guint i = in.oldest; i < self->settings->len && !right; i++)
    right = shows(&map, &info, number, in, g_array_index(self->settings, setting, i));
  gst_buffer_unmap(probe->data, &map);
  if (!right)
    g_error("frame %u of %dx%d fits no setting from %u on", number, info.width, info.height,
            in.oldest);
  g_assert_cmpuint(number, >=, self->checked);
  self->checked = number + 1;
  g_cond_broadcast(&self->arrived);
  return GST_PAD_PROBE_OK;
}

static bool a_new_frame_arrives(model *self) {
  const gint64 until = g_get_monotonic_time() + (gint64)(PATIENCE / GST_USECOND);
  LOCKED(self);
  for (const guint next = self->sources->len; self->checked <= next;)
    if (!g_cond_wait_until(&self->arrived, &self->lock, until)) return false;
  return true;
}

/* Changes */

static int pick(model *self, int least, int most) {
  return g_rand_int_range(self->changes, least, most + 1);
}

static setting latest(model *self) {
  LOCKED(self);
  return g_array_index(self->settings, setting, self->in_force);
}

/* `value` is a graph for the element, or else a number for the crop. */
static void make_setting(model *self, setting next, const char *property, int value) {
  g_mutex_lock(&self->lock);
  g_array_append_val(self->settings, next);
  g_mutex_unlock(&self->lock);
  if (property)
    gst_child_proxy_set(GST_CHILD_PROXY(self->tfcap), property, value, NULL);
  else
    g_object_set(self->tfcap, "graph", graphs[value], NULL);
  LOCKED(self);
  self->in_force++;
}

static void change_graph(model *self) {
  const int graph = pick(self, 0, 2) ? pick(self, 0, NUM_GRAPHS - 1) : CROP;
  make_setting(self, (setting){graph, 0, 8}, NULL, graph);
  self->has_run = false;
}

/* A rectangle has to start out inside the picture, and may then move anywhere. */
static void change_value(model *self) {
  setting next = latest(self);
  if (next.graph != CROP) return;
  if (pick(self, 0, 1)) {
    next.x = pick(self, 0, self->has_run ? 50 : 4);
    make_setting(self, next, "crop::x", next.x);
  } else {
    next.width = pick(self, 1, 12);
    make_setting(self, next, "crop::width", next.width);
  }
}

static void play_on(model *self) {
  gst_element_set_state(self->pipeline, GST_STATE_PLAYING);
  self->has_run = a_new_frame_arrives(self);
  assert_no_complaint(self->pipeline);
  g_assert_true(self->has_run);
}

/* Only a graph that is set while there is a picture can be tried on it. */
static void set_bad_graph(model *self) {
  play_on(self);
  g_object_set(self->tfcap, "graph", pick(self, 0, 1) ? "nvert" : "crop(99, 0, 8, 6)", NULL);
  assert_warning(self->pipeline, "The graph stays as it was*");
}

static void set_caps(model *self, const char *element, const char *text) {
  g_autoptr(GstCaps) caps = gst_caps_from_string(text);
  g_object_set(child(self->pipeline, element), "caps", caps, NULL);
}

static void change_input(model *self) {
  g_autofree char *text =
      g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d,framerate=1000/1",
                      pick(self, 0, 3) ? "RGBA" : "BGRA", pick(self, 16, 40), pick(self, 6, 20));
  set_caps(self, "shape", text);
}

static void change_output(model *self) {
  static const char *const wishes[] = {"video/x-raw", "video/x-raw,format=RGBA",
                                       "video/x-raw,format=BGRA"};
  set_caps(self, "wish", wishes[pick(self, 0, 2)]);
}

static void reconfigure(model *self) {
  gst_pad_send_event(self->tfcap->srcpads->data, gst_event_new_reconfigure());
}

static void query(model *self) {
  g_autoptr(GstCaps) taken = gst_pad_query_caps(self->tfcap->sinkpads->data, NULL),
                     given = gst_pad_query_caps(self->tfcap->srcpads->data, NULL);
  g_autoptr(GstQuery) latency = gst_query_new_latency();
  g_assert_false(gst_caps_is_empty(taken) || gst_caps_is_empty(given));
  gst_pad_query(self->tfcap->srcpads->data, latency);
  gst_pad_query_position(self->tfcap->srcpads->data, GST_FORMAT_TIME, NULL);
  stat_of(self->tfcap, "frames");
}

static void seek(model *self) {
  if (GST_STATE_TARGET(self->pipeline) < GST_STATE_PAUSED) return;
  settle(self->pipeline);
  g_assert_true(gst_element_seek_simple(self->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                        pick(self, 0, 9999) * GST_MSECOND));
}

/* A capsfilter that is stopped in the middle of renegotiating warns that its own pad refuses caps. */
static void excuse_stopped_capsfilters(model *self) {
  GstBus *bus = GST_ELEMENT_BUS(self->pipeline);
  for (GstMessage *next = NULL;
       (next = gst_bus_pop_filtered(bus, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR));) {
    g_autoptr(GstMessage) message = next;
    g_autofree char *text = text_of(message);
    g_assert_cmpstr(text, ==, "not negotiated");
    g_assert_cmpstr(G_OBJECT_TYPE_NAME(message->src), ==, "GstCapsFilter");
  }
}

/* A bin forgets to go on to PLAYING if that is called off and asked for again while it prerolls. */
static void change_state(model *self) {
  const GstState state = (GstState)pick(self, GST_STATE_NULL, GST_STATE_PLAYING);
  assert_no_complaint(self->pipeline);
  if (state == GST_STATE_PAUSED) settle(self->pipeline);
  g_assert_cmpint(gst_element_set_state(self->pipeline, state), !=, GST_STATE_CHANGE_FAILURE);
  if (state >= GST_STATE_PAUSED) return;
  excuse_stopped_capsfilters(self);
  g_object_set(self->tfcap, "frames-in-flight", pick(self, 0, 5), NULL);
}

static void run_model(tfcap_device *device, guint seed) {
  static void (*const changes[])(model *) = {
      change_graph,  change_graph, change_value,  change_value, change_value,
      set_bad_graph, change_input, change_output, reconfigure,  query,
      seek,          change_state, play_on,       play_on};
  Pipeline *pipeline = pipeline_new(
      device,
      "videotestsrc pattern=black ! capsfilter name=shape caps-change-mode=delayed ! tfcap name=t "
      "! capsfilter name=wish caps-change-mode=delayed ! fakesink name=out");
  model self = {pipeline,
                tfcap_in(pipeline),
                g_rand_new_with_seed(seed),
                g_rand_new_with_seed(seed),
                .settings = g_array_new(FALSE, FALSE, sizeof(setting)),
                .sources = g_array_new(FALSE, FALSE, sizeof(source))};
  g_array_append_vals(self.settings, &(setting){EMPTY}, 1);
  watch_pad(pipeline, "t", "sink", replace_frame, &self);
  watch_pad(pipeline, "out", "sink", check_frame, &self);
  change_input(&self);
  for (int step = 0; step < 300; step++) changes[pick(&self, 0, G_N_ELEMENTS(changes) - 1)](&self);
  play_on(&self);
  pipeline_free(pipeline);
  g_test_message("seed %u: %u frames and %u settings", seed, self.checked, self.settings->len);
  g_rand_free(self.changes);
  g_rand_free(self.layouts);
  g_array_unref(self.settings);
  g_array_unref(self.sources);
}

static void every_frame_is_right(tfcap_device *device) {
  for (int seed = 0; seed < rounds(device, 10, 40); seed++) run_model(device, (guint)seed);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("every-frame-is-right", every_frame_is_right);
  return g_test_run();
}
