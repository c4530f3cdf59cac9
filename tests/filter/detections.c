/* From a model's outputs to boxes and classes. The outputs are made up, and come with the frame. */
#include "filter/batch.h"
#include "filter/boxed.h"

#include <math.h>

/* Graph text that gives `extra@raw(TYPE)` the place of an array that a model made from PICTURES. */
static const char *stand_in(const char *pictures, const char *type) {
  return text_of(
      "%s | tensor | kernel('%s', format=float32, output=%s, args=[in, extra@raw(%s), out, "
      "i32(out.count)])",
      pictures,
      test_file("pass.cu", "__global__ void pass(float *, float *from, float *to, int n) {"
                           " int i = blockIdx.x * blockDim.x + threadIdx.x;"
                           " if (i < n) to[i] = from[i]; }"),
      type, type);
}

static const tfcap_attachment *attached(tfcap_device *device, const char *chain,
                                        const float *values, size_t count) {
  const frame *in = frame_new(media_of("RGB", 200, 100), 0, 1);
  const tfcap_array raw = floats("raw", values, count);
  const outcome made = run_with(device, text_of("%s | attach; in", chain), in, NULL, &raw, 1);
  g_assert_cmpuint(made.results->num_attachments, ==, 1);
  return made.results->attachments[0];
}

static double overlap(const float *a, const float *b) {
  const double across = fmax((double)fminf(a[2], b[2]) - fmaxf(a[0], b[0]), 0),
               down = fmax((double)fminf(a[3], b[3]) - fmaxf(a[1], b[1]), 0);
  const double areas =
      (double)(a[2] - a[0]) * (a[3] - a[1]) + (double)(b[2] - b[0]) * (b[3] - b[1]);
  return across * down / (areas - across * down);
}

/* Takes the best box that is left, again and again. Gives the indices. */
static GArray *reference_nms(const float (*rows)[6], int count, double score, double iou,
                             bool agnostic, guint most) {
  GArray *kept = g_array_new(FALSE, FALSE, sizeof(int));
  g_autofree bool *gone = g_new0(bool, count);
  while (kept->len < most) {
    int best = -1;
    for (int i = 0; i < count; i++)
      if (!gone[i] && rows[i][4] > score && (best < 0 || rows[i][4] > rows[best][4])) best = i;
    if (best < 0) break;
    g_array_append_val(kept, best);
    for (int i = 0; i < count; i++)
      gone[i] |= i == best ||
                 ((agnostic || rows[i][5] == rows[best][5]) && overlap(rows[i], rows[best]) > iou);
  }
  return kept;
}

typedef struct {
  int count, field, most; /* The boxes start within `field` pixels. */
  double score, iou;
  bool agnostic;
} nms_case;

static void check_nms(tfcap_device *device, nms_case own, const float (*rows)[6]) {
  g_autoptr(GArray) kept =
      reference_nms(rows, own.count, own.score, own.iou, own.agnostic, (guint)own.most);
  const tfcap_attachment *found = attached(
      device,
      text_of("extra@raw(float32[1, %d, 6]) | detections(rows, %g, %g, max=%d, agnostic=%s)",
              own.count, own.score, own.iou, own.most, own.agnostic ? "true" : "false"),
      *rows, 6 * (size_t)own.count);
  g_assert_cmpuint(found->num_boxes, ==, kept->len);
  for (guint i = 0; i < kept->len; i++) {
    const float *row = rows[g_array_index(kept, int, i)];
    g_assert_cmpint(found->boxes[i]->id, ==, g_array_index(kept, int, i));
    assert_box(found->boxes[i],
               (double[]){row[0], row[1], row[2] - row[0], row[3] - row[1], row[4], row[5]});
  }
  const float *array = found->array->data;
  for (size_t i = 8 * (size_t)kept->len; i < 8 * (size_t)own.most; i++)
    g_assert_cmpfloat(array[i], ==, 0);
}

static void check_random_nms(tfcap_device *device, nms_case own, GRand *random) {
  g_autofree float(*rows)[6] = g_malloc_n((size_t)own.count, sizeof *rows);
  for (int i = 0; i < own.count; i++) {
    for (int axis = 0; axis < 2; axis++) {
      rows[i][axis] = (float)g_rand_int_range(random, -40, 4 * own.field) / 4;
      rows[i][axis + 2] = rows[i][axis] + (float)g_rand_int_range(random, 40, 240) / 4;
    }
    rows[i][4] = (float)g_rand_int_range(random, 1, 257) / 256; /* Many are equal. */
    rows[i][5] = (float)g_rand_int_range(random, 0, 3);
  }
  check_nms(device, own, (const float(*)[6])rows);
}

/* Over 1,024 candidates take several rounds. The last three cases have so many more candidates than `max`
 * that the kernels look for no rivals. */
static void nms_equals_the_reference(tfcap_device *device) {
  static const nms_case cases[] = {
      {1000, 600, 1000, 0, 0.4711, false}, {1000, 100, 1000, 0.25, 0.3113, true},
      {1000, 300, 70, 0.5, 0.7013, false}, {64, 30, 64, 0, 0, true},
      {65, 9000, 65, 0, 0.4711, true},     {1, 10, 5, 0, 0.5, false},
      {500, 100, 9, 1, 0.5, false},        {3000, 50, 3000, 0, 1, false},
      {1025, 200, 1025, 0, 0.2113, true},  {4000, 500, 4000, 0, 0.3113, true},
      {4000, 400, 1300, 0, 0.4711, false}, {5000, 40, 500, 0, 0.3113, false},
      {5000, 170, 600, 0, 0.4711, true},   {5000, 900, 100, 0, 0.4711, false}};
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) check_random_nms(device, cases[i], random);
}

/* Each block that sorts has to take several groups of candidates. */
static void nms_takes_very_many_candidates(tfcap_device *device) {
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  check_random_nms(device, (nms_case){70000, 30, 300, 0, 0.3113, true}, random);
}

/* Each box overlaps only its neighbours, so its fate depends on the fates of all better boxes. */
static void nms_follows_a_chain(tfcap_device *device) {
  enum { COUNT = 1500 };
  static float rows[COUNT][6];
  for (int i = 0; i < COUNT; i++)
    memcpy(rows[i], (float[]){(float)i, 0, (float)i + 2, 1, (float)(i + 1) / 2048, 0},
           sizeof *rows);
  check_nms(device, (nms_case){COUNT, .most = COUNT, .iou = 0.25}, (const float(*)[6])rows);
}

static void senseless_rows_are_dropped(tfcap_device *device) {
  static const float rows[][6] = {
      {NAN, 0, 9, 9, 0.9F, 0}, {0, 0, INFINITY, 9, 0.9F, 0},   {0, 0, 9, 9, NAN, 0},
      {0, 0, 9, 9, 0.9F, NAN}, {9, 0, 1, 9, 0.9F, 0},          {5, 5, 5, 9, 0.9F, 0},
      {0, 0, 9, 9, 0.9F, -1},  {-3e38F, 0, 3e38F, 9, 0.9F, 0}, {-50, -50, -40, -45, 0.5F, 7}};
  const tfcap_attachment *found =
      attached(device, "extra@raw(float32[9, 6]) | detections(rows)", *rows, sizeof rows / 4);
  g_assert_cmpuint(found->num_boxes, ==, 1);
  assert_box(found->boxes[0], (double[]){-50, -50, 10, 5, 0.5, 7});
}

static void other_classes_leave_room_for_the_chosen(tfcap_device *device) {
  static const float rows[][6] = {{0, 0, 5, 5, 0.9F, 0},
                                  {9, 9, 20, 20, 0.8F, 0},
                                  {30, 0, 35, 5, 0.7F, 2},
                                  {0, 0, 5, 5, 0.3F, 1}};
  const tfcap_attachment *found =
      attached(device,
               text_of("extra@raw(float32[4, 6]) | detections(rows, labels='%s', label=['café', "
                       "'2'], max=2, agnostic=true)",
                       test_file("kinds.txt", "cat\ncafe\xcc\x81\ncar")),
               *rows, 24);
  g_assert_true(found->num_boxes == 2 && found->boxes[0]->id == 2 && found->boxes[1]->id == 3);
}

/* The picture of 200x100 lies in rows 10 to 30 of 40x40. */
static void yolo_boxes_leave_the_letterbox(tfcap_device *device) {
  static const float raw[6][4] = {{20, 21, 38, 20}, {20, 20, 12, 4},          {8, 8, 8, 4},
                                  {4, 4, 8, 4},     {0.1F, 0.2F, 0.5F, 0.9F}, {0.8F, 0.7F, 0, 0}};
  const char *labels = test_file("la bèls.txt", "\xef\xbb\xbf"
                                                "cat \r\ntraffic light\r\n\r\n");
  const tfcap_attachment *found =
      attached(device,
               text_of("%s | detections@things(yolo, labels='%s')",
                       stand_in("scale(40, 40, fit=letterbox)", "float32[1, 6, 4]"), labels),
               *raw, 24);
  g_assert_true(found->kind == TFCAP_ATTACHMENT_OBJECTS && found->num_boxes == 2);
  assert_box(found->boxes[0], (double[]){80, 40, 40, 20, 0.8, 1});
  assert_box(found->boxes[1], (double[]){170, 0, 30, 30, 0.5, 0});
  g_assert_cmpstr(found->boxes[0]->label, ==, "traffic light");
  g_assert_cmpstr(found->boxes[1]->label, ==, "cat");
  g_assert_cmpstr(found->found_by, ==, "things");
}

static void detr_takes_a_softmax(tfcap_device *device) {
  const float logits[3][3] = {{0, logf(6), logf(3)}, {0, 0, 9}, {0, logf(8), 0}};
  static const float places[3][4] = {{0.5F, 0.5F, 0.2F, 0.4F}, {0}, {0.5F, 0.5F, 0.2F, 0.42F}};
  const tfcap_array arrays[] = {floats("raw", *logits, 9), floats("places", *places, 12)};
  const outcome made =
      run_with(device,
               text_of("detections(%s, extra@places(float32[1, 3, 4]), detr) | attach; in",
                       stand_in("flip | scale(30, 30)", "float32[1, 3, 3]")),
               frame_new(media_of("NV12", 200, 100), 0, 1), NULL, arrays, 2);
  const tfcap_attachment *found = made.results->attachments[0];
  g_assert_cmpuint(found->num_boxes, ==, 2);
  assert_box(found->boxes[0], (double[]){80, 29, 40, 42, 0.8, 1});
  assert_box(found->boxes[1], (double[]){80, 30, 40, 40, 0.6, 1});
}

/* One object lies where the two tiles overlap, and both see it. */
static void tiles_share_one_list(tfcap_device *device) {
  static const float raw[2][2][6] = {{{90, 10, 110, 30, 0.6F, 0}, {0, 0, 5, 5, 0.5F, 0}},
                                     {{11, 10, 30, 30, 0.7F, 0}, {0}}};
  const tfcap_attachment *found = attached(
      device, text_of("%s | detections(rows)", stand_in("tiles(120, 100, 40)", "float32[2, 2, 6]")),
      **raw, 24);
  g_assert_cmpuint(found->num_boxes, ==, 2);
  assert_box(found->boxes[0], (double[]){91, 10, 19, 20, 0.7, 0});
  assert_box(found->boxes[1], (double[]){0, 0, 5, 5, 0.5, 0});
}

static const tfcap_attachment *attached_for_cameras(tfcap_device *device, const char *chain,
                                                    tfcap_array raw) {
  const batch_config config = {text_of("%s | attach; scale(8, 8) | grid", chain), "RGBA", 3, 3};
  tfcap_filter *filter = NULL;
  assert_ok(try_batch_filter(device, config, &filter));
  g_test_queue_destroy((GDestroyNotify)tfcap_filter_free, filter);
  batch_frame *launch = batch_frame_new(config, "0-2", 1);
  launch->frame.arrays = &raw, launch->frame.num_arrays = 1;
  run_frame(filter, &launch->frame);
  return tfcap_filter_results(filter)->attachments[0];
}

/* The cameras are 48x28 and 70x30, and the one between them is missing. */
static void each_camera_has_a_list(tfcap_device *device) {
  static const float raw[3][6] = {
      {0, 0, 5, 5, 0.6F, 1}, {0, 0, 5, 5, 0.9F, 2}, {5, 5, 10, 10, 0.7F, 3}};
  const tfcap_attachment *found = attached_for_cameras(
      device, text_of("%s | detections(rows)", stand_in("scale(10, 10)", "float32[3, 1, 6]")),
      floats("raw", *raw, 18));
  g_assert_true(found->num_boxes == 2 && found->array->shape[0] == 3);
  assert_box(found->boxes[0], (double[]){0, 0, 24, 14, 0.6, 1});
  assert_box(found->boxes[1], (double[]){35, 15, 35, 15, 0.7, 3});
  g_assert_true(found->boxes[0]->source_item == 0 && found->boxes[1]->source_item == 2);
}

static void boxes_of_a_grid_go_to_their_cameras(tfcap_device *device) {
  static const float raw[2][6] = {{12, 2, 18, 8, 0.9F, 1}, {25, 5, 30, 10, 0.7F, 3}};
  const tfcap_attachment *found = attached_for_cameras(
      device,
      text_of("%s | detections(rows)", stand_in("scale(10, 10) | grid(3)", "float32[1, 2, 6]")),
      floats("raw", *raw, 12));
  g_assert_true(found->num_boxes == 1 && found->boxes[0]->source_item == 2);
  assert_box(found->boxes[0], (double[]){35, 15, 35, 15, 0.7, 3});
}

static void crops_of_a_grid_go_to_their_cameras(tfcap_device *device) {
  static const float raw[2][6] = {{25, 5, 30, 10, 0.9F, 3}, {12, 2, 18, 8, 0.7F, 1}};
  const tfcap_attachment *found =
      attached_for_cameras(device,
                           text_of("wall = scale(10, 10) | grid(3); crops(wall, %s | "
                                   "detections(rows), 7, 3, max=3) | tensor",
                                   stand_in("wall", "float32[1, 2, 6]")),
                           floats("raw", *raw, 12));
  const tfcap_results *const *crops = found->origin->items;
  double whole[] = {0, 0, 7, 3};
  g_assert_true(crops[0]->source_item == 2 && tfcap_map_box(crops[0]->to_source, false, whole));
  assert_box(crops[0]->object, (double[]){35, 15, 35, 15, 0.9, 3});
  for (int i = 0; i < 4; i++) g_assert_cmpfloat_with_epsilon(whole[i], i % 2 ? 15 : 35, 1e-4);
  g_assert_true(!crops[1]->is_missing && !crops[1]->to_source && crops[2]->is_missing);
}

static void top_ranks_the_classes(tfcap_device *device) {
  enum { CLASSES = 1000 };
  float logits[CLASSES];
  double sum = 0;
  for (int i = 0; i < CLASSES; i++) {
    const int shuffled = i * 37 % CLASSES / 2; /* Each value comes twice. */
    logits[i] = 50 + (float)shuffled / 32;
    sum += exp((double)logits[i]);
  }
  const tfcap_attachment *found =
      attached(device, text_of("%s | top(3)", stand_in("crop(10, 20, 50, 60)", "float32[1, 1000]")),
               logits, CLASSES);
  g_assert_true(found->kind == TFCAP_ATTACHMENT_CLASSES && found->num_boxes == 3 &&
                found->ranks == 3);
  static const int best[] = {27, 54, 81}; /* Times 37, they end in 999, 998 and 997. */
  for (int i = 0; i < 3; i++) {
    assert_box(found->boxes[i],
               (double[]){10, 20, 50, 60, exp((double)logits[best[i]]) / sum, best[i]});
    g_assert_cmpint(found->boxes[i]->id, ==, -1);
  }
  found = attached(device, "extra@raw(float32[4]) | top(4, softmax=false)",
                   (float[]){-2, NAN, 0.5F, -1}, 4);
  for (int i = 0; i < 4; i++) g_assert_cmpint(found->boxes[i]->class_index, ==, "2301"[i] - '0');
  g_assert_cmpfloat(found->boxes[1]->score, ==, -1);
}

static void findings_in_crops_lead_to_the_source(tfcap_device *device) {
  static const float objects[][6] = {{20, 10, 40, 20, 0.9F, 77}, {100, 50, 10, 30, 0.8F, 78}};
  static const float raw[3][6] = {{0, 0, 4, 2, 0.5F, 0}, {4, 4, 8, 8, 0.6F, 9}, {0, 0, 8, 8, 1, 0}};
  const tfcap_array arrays[] = {floats("raw", *raw, 18), regions_of("regions", objects, 2)};
  const outcome made =
      run_with(device,
               text_of("m = %s; m | detections(rows) | attach; m | top(softmax=false) | attach; in",
                       stand_in("scale(100, 50) | crops(boxes, 16, 16, max=3) | scale(8, 8)",
                                "float32[3, 1, 6]")),
               frame_new(media_of("RGB", 200, 100), 0, 1), NULL, arrays, 2);
  const tfcap_attachment *parts = made.results->attachments[0],
                         *classes = made.results->attachments[1];
  g_assert_true(parts->num_boxes == 2 && classes->num_boxes == 2);
  assert_box(parts->boxes[0], (double[]){105, 65, 5, 15, 0.6, 9});
  assert_box(parts->boxes[1], (double[]){20, 10, 20, 5, 0.5, 0});
  assert_box(classes->boxes[0], (double[]){20, 10, 40, 20, 4, 2});
  assert_box(classes->boxes[1], (double[]){100, 50, 10, 30, 9, 5});
  g_assert_true(classes->boxes[0]->id == 77 && classes->boxes[1]->id == 78 && !classes->found_by);
}

static void argmax_finds_each_pixels_class(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGBA", 37, 21), 0, 1);
  const frame *planar = run_with(device, "tensor(order=rgba) | argmax", in, NULL, NULL, 0).out;
  const frame *packed =
      run_with(device, "tensor(nhwc, float16, rgba) | argmax(nhwc)", in, NULL, NULL, 0).out;
  const frame *mask =
      run_with(device, "tensor(order=rgba) | argmax | palette(only=2)", in, "GRAY8", NULL, 0).out;
  const frame *colors =
      run_with(device, "tensor(order=rgba) | argmax | palette", in, "RGBA", NULL, 0).out;
  guint32 seen[4] = {0};
  for (int i = 0; i < 37 * 21; i++) {
    const guint8 *pixel = in->data + 4 * (size_t)i;
    int best = 0;
    for (int c = 1; c < 4; c++) best = pixel[c] > pixel[best] ? c : best;
    g_assert_true(planar->data[i] == best && packed->data[i] == best);
    g_assert_cmpint(frame_code(mask, 0, i % 37, i / 37), ==, best == 2 ? 255 : 0);
    g_assert_cmpint(frame_code(colors, 3, i % 37, i / 37), ==, best ? 255 : 0);
    memcpy(&seen[best], colors->data + 4 * (size_t)i, 4);
  }
  g_assert_true(seen[1] != seen[2] && seen[2] != seen[3] && seen[1] != seen[3]);
}

/* The picture is red on the left and green on the right, so the classes are 0 and 1. */
static void a_map_can_leave_its_letterbox(tfcap_device *device) {
  const frame *out =
      run_with(device,
               "p = pixel{ c = {float(x < 50), float(x >= 50), 0, 1}; }\n"
               "map = p | scale(32, 32, fit=letterbox) | tensor | argmax | palette(only=1)\n"
               "mask(p, p | invert, map | scale(p.width, p.height, nearest, fit=cover))",
               frame_new(media_of("RGB", 100, 61), 0, 1), NULL, NULL, 0)
          .out;
  for (int y = 2; y < 59; y++)
    g_assert_true(frame_code(out, 2, 45, y) == 0 && frame_code(out, 2, 55, y) == 255);
}

static void a_grid_can_be_masked_by_its_own_boxes(tfcap_device *device) {
  const tfcap_array raw = floats("raw", (float[]){2, 3, 9, 5, 0.9F, 0}, 6);
  const frame *out =
      run_with(device,
               text_of("w = tiles(4, 8) | grid(4); regions(w, %s | detections(rows))",
                       stand_in("w", "float32[1, 6]")),
               frame_new(media_of("RGB", 8, 16), 0, 1), "GRAY8", &raw, 1)
          .out;
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 16; x++)
      g_assert_cmpint(frame_code(out, 0, x, y), ==, x >= 2 && x < 9 && y >= 3 && y < 5 ? 255 : 0);
}

static void regions_go_by_name_or_number(tfcap_device *device) {
  static const float row[][6] = {{1, 1, 2, 2}};
  const tfcap_array regions[] = {regions_of("regions/b", row, 1), regions_of("regions/1", row, 1),
                                 regions_of("regions/a", row, 1), regions_of("regions/2", row, 1)};
  for (int i = 0; i < 2; i++) {
    const outcome made = run_with(device,
                                  text_of("boxes(label='%c', labels='%s') | attach; in", "b1"[i],
                                          test_file("two.txt", "a\nb")),
                                  frame_new(media_of("RGB", 8, 8), 0, 1), NULL, regions, 4);
    const tfcap_attachment *found = made.results->attachments[0];
    g_assert_cmpuint(found->num_boxes, ==, 2);
    g_assert_cmpstr(found->boxes[1]->label, ==, "b");
  }
}

static void mistakes_are_named(tfcap_device *device) {
  const char *two = test_file("two.txt", "a\nb\n");
  const char *const cases[][2] = {
      {"detections(yolo)", "*takes floats of [pictures, 4 + classes, anchors], and gets a picture"},
      {"extra(float32[1, 25200, 85]) | detections(yolo)", "*and gets float32[1, 25200, 85]"},
      {"extra(float32[1, 300, 6]) | detections(yolo)", "*and gets float32[1, 300, 6]"},
      {"extra(float32[1, 9]) | top | draw(label='9')",
       "graph, line 1, column 41: there is no class 9*"},
      {"draw(boxes, label=[])", "*a label in quotes*or a list of them"},
      {"blur(1) | draw", "*draw needs boxes*"},
      {"extra(float32[1, 9, 7]) | detections(rows)", "*[pictures, boxes, 6], and gets*"},
      {"extra(int32[1, 9, 6]) | detections(rows)", "*takes floats*and gets int32*"},
      {"extra(float32[1, 9, 6]) | detections(detr)", "*detr takes a model, or two arrays*"},
      {"detections(extra(float32[9, 6]), extra(float32[8, 4]), detr)", "*[1, 9, 4] as its places*"},
      {"detections(extra(float32[9, 6]), extra(float32[9, 4]), rows)",
       "*only detr takes a second*"},
      {text_of("extra(float32[7, 9]) | detections(yolo, labels='%s')", two),
       "*its labels is 2, and that of the model's classes 3"},
      {text_of("extra(float32[2]) | top(labels='%s')", test_file("none.txt", " \r\n")),
       "*no labels"},
      {"extra(float32[2]) | top(labels=coco)", "*labels is text in quotes"},
      {"extra(float32[1, 2]) | top(3)", "*k is 3, and the model has 2 classes"},
      {"tensor | top", "*[pictures, classes], and gets float32[1, 3, 16, 16]"},
      {"tensor(order=gray) | argmax", "*2 to 256 classes*"},
      {text_of("%s | detections(rows)", stand_in("remap(in)", "float32[1, 6]")), "*no one matrix*"},
      {text_of("%s | detections(rows)", stand_in("tiles(8, 8)", "float32[3, 1, 6]")),
       "*is for 3 pictures, and was made from 4"},
      {"draw(mean)", "*takes boxes, as from detections, top or boxes, and gets float64*"},
      {text_of("boxes(label='c', labels='%s')", two), "*unknown label 'c'*"},
      {"mask(in, invert, flip | tensor | argmax | palette)", "*does not lie on its picture*"},
      {"overlay(in, scale(8, 16, fit=letterbox) | tensor | argmax | palette | scale(16, 16))",
       "*fit=cover undoes a letterbox"},
      {"mix(in, tiles(8, 8) | grid) | regions", "*regions cannot be placed*"},
      {"tiles(8, 8) | grid | regions", "*regions cannot be placed*"},
      {"draw(in, in)", "*takes boxes*and gets a picture"},
      {"remap(in) | draw(boxes)", "*boxes cannot be placed*"},
      {"tiles(8, 8) | grid | draw(boxes)", "*were not found in the input*"},
      {"draw(boxes, label='cat')", "*the boxes have no labels*"},
      {text_of("draw(boxes(labels='%s'), label='c')", two), "*unknown label 'c'*"},
      {"boxes | blur(1)", "*takes a picture*"}};
  const tfcap_media media = media_of("RGB", 16, 16);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_filter) filter = NULL;
    g_test_message("%s", cases[i][0]);
    assert_fails(try_filter(device, cases[i][0], (tfcap_filter_config){.input = &media}, &filter),
                 TFCAP_ERROR_INVALID, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("nms-equals-the-reference", nms_equals_the_reference);
  add_long_test("nms-takes-very-many-candidates", nms_takes_very_many_candidates);
  add_test("nms-follows-a-chain", nms_follows_a_chain);
  add_test("senseless-rows-are-dropped", senseless_rows_are_dropped);
  add_test("other-classes-leave-room-for-the-chosen", other_classes_leave_room_for_the_chosen);
  add_test("yolo-boxes-leave-the-letterbox", yolo_boxes_leave_the_letterbox);
  add_test("detr-takes-a-softmax", detr_takes_a_softmax);
  add_test("tiles-share-one-list", tiles_share_one_list);
  add_long_test("each-camera-has-a-list", each_camera_has_a_list);
  add_test("boxes-of-a-grid-go-to-their-cameras", boxes_of_a_grid_go_to_their_cameras);
  add_test("crops-of-a-grid-go-to-their-cameras", crops_of_a_grid_go_to_their_cameras);
  add_test("top-ranks-the-classes", top_ranks_the_classes);
  add_test("findings-in-crops-lead-to-the-source", findings_in_crops_lead_to_the_source);
  add_test("argmax-finds-each-pixels-class", argmax_finds_each_pixels_class);
  add_test("a-map-can-leave-its-letterbox", a_map_can_leave_its_letterbox);
  add_test("a-grid-can-be-masked-by-its-own-boxes", a_grid_can_be_masked_by_its_own_boxes);
  add_test("regions-go-by-name-or-number", regions_go_by_name_or_number);
  add_cpu_test("mistakes-are-named", mistakes_are_named);
  return g_test_run();
}
