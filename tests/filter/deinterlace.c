/* deinterlace, and media whose frames are single fields. */
#include "filter/frame.h"

#include <math.h>

static tfcap_media interlaced(const char *format, int width, int height) {
  tfcap_media made = media_of(format, width, height);
  made.interlaced = true;
  return made;
}

/* The pictures that hold the fields at and around one moment. `next` may be NULL, and without `earlier`
 * there is no history. */
typedef struct {
  const image *now, *earlier, *last, *next;
  int kept;
} moment;

static double sample(const image *picture, int x, int y, int c) {
  while (y < 0) y += 2;
  while (y >= picture->height) y -= 2;
  return image_at(picture, x, y)[c];
}

/* The other field's row at a distance from `row`, or at the opposite distance if that lies outside. */
static double around(const moment *m, int x, int row, int distance, int c) {
  const int y =
      row + distance < 0 || row + distance >= m->now->height ? row - distance : row + distance;
  return (sample(m->last, x, y, c) + sample(m->next ? m->next : m->last, x, y, c)) / 2;
}

static double missing_value(const moment *m, int x, int y, int c) {
  const double above = sample(m->now, x, y - 1, c), below = sample(m->now, x, y + 1, c);
  double value =
      (9 * (above + below) - sample(m->now, x, y - 3, c) - sample(m->now, x, y + 3, c)) / 16;
  if (!m->earlier) return value;
  static const double high_pass[] = {1, -3, 4, -3, 1};
  for (int i = 0; i < 5; i++)
    value += high_pass[i] * around(m, x, y, 2 * i - 4, c) / (m->next ? 16 : 32);
  const double woven = around(m, x, y, 0, c), up = around(m, x, y, -2, c) - above,
               down = around(m, x, y, 2, c) - below;
  double limit = fmax(fabs(sample(m->earlier, x, y - 1, c) - above) +
                          fabs(sample(m->earlier, x, y + 1, c) - below),
                      2 * fabs(sample(m->last, x, y, c) - woven));
  for (int sign = -1; limit > 0 && sign <= 1; sign += 2)
    limit = fmax(limit, fmin(fmin(sign * (woven - above), sign * (woven - below)),
                             fmax(sign * up, sign * down)));
  return CLAMP(value, woven - limit, woven + limit);
}

static image *reference(const moment *m) {
  image *out = image_new(m->now->width, m->now->height);
  FOR_PIXELS(out, x, y)
  for (int c = 0; c < 4; c++)
    image_at(out, x, y)[c] = y % 2 == m->kept ? sample(m->now, x, y, c) : missing_value(m, x, y, c);
  return out;
}

static void launch(tfcap_filter *filter, const frame *in, const frame *out, unsigned flags) {
  tfcap_frame pair = frame_pair(in, out);
  pair.flags = flags;
  assert_ok(tfcap_filter_submit(filter, &pair));
}

static tfcap_filter *filter_for(tfcap_device *device, const char *text, const tfcap_media *in,
                                const tfcap_media *out, unsigned depth) {
  tfcap_filter *filter = NULL;
  assert_ok(try_filter(device, text, (tfcap_filter_config){0, in, out, depth}, &filter));
  return filter;
}

static void receive_all(tfcap_filter *filter, int count) {
  for (int i = 0; i < count; i++) assert_ok(tfcap_filter_receive(filter, true, NULL));
}

enum { FRAMES = 4, FIELDS = 2 * FRAMES, DEPTH = 3 };

/* Frames that are noise on the left, and stand still on the right. */
static void make_frames(tfcap_media media, frame **frames) {
  for (int i = 0; i < FRAMES; i++) {
    frames[i] = frame_new(media, 0, (guint)i);
    const size_t stride = frames[i]->planes->stride;
    for (size_t at = 0; at < frames[i]->bytes; at++)
      if (at % stride >= stride / 2) frames[i]->data[at] = frames[0]->data[at];
  }
}

/* The third frame follows a discontinuity. */
static void follows_its_formula_on_the_planes(tfcap_device *device) {
  for (int bottom_first = 0; bottom_first < 2; bottom_first++) {
    tfcap_media input = interlaced("NV12", 24, 20), output = media_of("NV12", 24, 20);
    frame *in[FRAMES], *out[FIELDS];
    input.bottom_field_first = bottom_first;
    make_frames(input, in);
    g_autoptr(tfcap_filter) filter = filter_for(device, "deinterlace", &input, &output, DEPTH);
    for (int t = 0; t < FIELDS; t++) {
      receive_all(filter, t >= DEPTH);
      launch(filter, in[t / 2], out[t] = frame_new(output, 0, 0),
             t % 2    ? TFCAP_FRAME_SECOND_FIELD
             : t == 4 ? TFCAP_FRAME_DISCONT
                      : 0);
    }
    receive_all(filter, DEPTH);
    for (int t = 0; t < FIELDS; t++)
      for (int c = 0; c < 3; c++) {
        const image *now = frame_component(in[t / 2], c),
                    *before = t / 2 % 2 ? frame_component(in[t / 2 - 1], c) : NULL;
        const moment m = {now, before, t % 2 ? now : before, t % 2 ? NULL : now,
                          t % 2 ^ bottom_first};
        assert_component(out[t], c, reference(&m), 0.51);
        FOR_PIXELS(now, x, y)
        if (before && x >= now->width / 2)
          g_assert_cmpint(frame_code(out[t], c, x, y), ==, frame_code(in[t / 2], c, x, y));
      }
  }
}

static image *inverted(const image *in) {
  image *out = image_new(in->width, in->height);
  FOR_PIXELS(in, x, y)
  for (int c = 0; c < 4; c++)
    image_at(out, x, y)[c] = c < 3 ? 1 - image_at(in, x, y)[c] : image_at(in, x, y)[c];
  return out;
}

/* `previous` after it is the output before, which is that of the other field. */
static void works_between_other_stages(tfcap_device *device) {
  const tfcap_media input = interlaced("RGBA", 12, 9), output = media_of("RGBA", 12, 9);
  frame *in[FRAMES], *out = frame_new(output, 0, 0);
  const image *expected = NULL;
  make_frames(input, in);
  g_autoptr(tfcap_filter) filter =
      filter_for(device, "invert | deinterlace | previous", &input, &output, 2);
  for (int t = 0; t < FIELDS; t++) {
    const image *now = inverted(frame_decode(in[t / 2])),
                *before = t > 1 ? inverted(frame_decode(in[t / 2 - 1])) : NULL;
    const image *own =
        reference(&(moment){now, before, t % 2 ? now : before, t % 2 ? NULL : now, 1 - t % 2});
    launch(filter, in[t / 2], out,
           TFCAP_FRAME_OTHER_FIELD_FIRST | (t % 2 ? TFCAP_FRAME_SECOND_FIELD : 0));
    receive_all(filter, 1);
    assert_picture(out, expected ? expected : own, 0.51);
    expected = own;
  }
}

/* Its chroma is interpolated as a progressive frame's. */
static void a_still_picture_converts_as_a_progressive_one(tfcap_device *device) {
  const tfcap_media input = interlaced("I420", 16, 12), output = media_of("RGB", 16, 12);
  frame *in = frame_new(input, 0, 1), *out = frame_new(output, 0, 0), whole = *in;
  whole.media.interlaced = false;
  g_autoptr(tfcap_filter) filter =
      filter_for(device, "deinterlace(rate=frame)", &input, &output, 1);
  for (int i = 0; i < 2; i++) {
    launch(filter, in, out, i ? 0 : TFCAP_FRAME_PROGRESSIVE);
    receive_all(filter, 1);
    assert_picture(out, frame_decode(&whole), 0.55);
  }
}

/* The picture is light, with dark lines in its first, a middle and its last row, and a little noise. */
static void thin_lines_stand_still_at_the_edges(tfcap_device *device) {
  const tfcap_media input = interlaced("GRAY8", 8, 16), output = media_of("GRAY8", 8, 16);
  const frame *out = frame_new(output, 0, 0);
  image *still = image_new(8, 16);
  FOR_PIXELS(still, x, y) { *image_at(still, x, y) = y % 8 == 0 || y == 15 ? 40 : 140; }
  g_autoptr(tfcap_filter) filter = filter_for(device, "deinterlace", &input, &output, 1);
  for (int t = 0; t < FIELDS; t++) {
    const frame *in = frame_new(input, 0, (guint)t / 2);
    FOR_PIXELS(still, x, y) {
      guint8 *code = &in->data[8 * y + x];
      *code = (guint8)(*image_at(still, x, y) + *code % 3 - 1);
    }
    launch(filter, in, out, t % 2 ? TFCAP_FRAME_SECOND_FIELD : 0);
    receive_all(filter, 1);
    if (t >= 2) assert_component(out, 0, still, 5);
  }
}

static void a_repeated_field_gives_the_same_picture(tfcap_device *device) {
  enum { SHOWINGS = 3 };
  const tfcap_media input = interlaced("GRAY8", 12, 10), output = media_of("GRAY8", 12, 10);
  frame *in[FRAMES], *out = frame_new(output, 0, 0);
  make_frames(input, in);
  g_autoptr(tfcap_filter) filter = filter_for(device, "deinterlace", &input, &output, 2);
  for (int i = 0; i < SHOWINGS * FIELDS; i++) {
    const int t = i / SHOWINGS;
    const image *now = frame_component(in[t / 2], 0),
                *before = t > 1 ? frame_component(in[t / 2 - 1], 0) : NULL;
    launch(filter, in[t / 2], out,
           (t % 2 ? TFCAP_FRAME_SECOND_FIELD : 0) | (i % SHOWINGS ? TFCAP_FRAME_REPEAT : 0));
    receive_all(filter, 1);
    assert_component(
        out, 0, reference(&(moment){now, before, t % 2 ? now : before, t % 2 ? NULL : now, t % 2}),
        0.51);
  }
}

static void bob_takes_the_mean(tfcap_device *device) {
  const frame *in = frame_new(interlaced("GRAY8", 5, 6), 0, 1);
  const frame *out = run_graph(device, "deinterlace(bob)", in, (tfcap_media){0}, DEFAULTS);
  const image *codes = frame_component(in, 0);
  g_assert_false(out->media.interlaced);
  FOR_PIXELS(codes, x, y) {
    const double mean = (sample(codes, x, y - y % 2, 0) + sample(codes, x, y + y % 2, 0)) / 2;
    g_assert_cmpfloat_with_epsilon(frame_code(out, 0, x, y), mean, 0.51);
  }
}

/* One field of the frame, as the planes of alternate media. */
static frame field_of(const frame *whole, int bottom) {
  frame part = *whole;
  for (int i = 0; i < TFCAP_MAX_PLANES && part.planes[i].data; i++) {
    part.planes[i].data = (char *)part.planes[i].data + (size_t)bottom * part.planes[i].stride;
    part.planes[i].bytes -= (size_t)bottom * part.planes[i].stride;
    part.planes[i].stride *= 2;
  }
  return part;
}

static void single_fields_give_the_rows_of_whole_frames(tfcap_device *device) {
  static const char text[] = "mix(in, previous(in)) | scale(10, 8)";
  tfcap_media input = interlaced("NV12", 16, 12), output = interlaced("RGBA", 10, 8);
  frame *in[FRAMES], *whole = frame_new(output, 0, 0),
                     *part = frame_new(media_of("RGBA", 10, 4), 0, 0);
  make_frames(input, in);
  g_autoptr(tfcap_filter) by_frame = filter_for(device, text, &input, &output, 1);
  input.alternate = true;
  g_autoptr(tfcap_filter) by_field = filter_for(device, text, &input, &output, 2);
  for (int t = 0; t < FIELDS; t++) {
    const frame field = field_of(in[t / 2], t % 2);
    if (t % 2 == 0) launch(by_frame, in[t / 2], whole, 0);
    launch(by_field, &field, part, t % 2 ? TFCAP_FRAME_SECOND_FIELD : 0);
    receive_all(by_frame, t % 2 == 0);
    receive_all(by_field, 1);
    assert_picture(part, image_field(frame_decode(whole), t % 2), 0.01);
  }
}

/* The first field of the second frame is lost, so the history starts again. */
static void single_fields_are_deinterlaced(tfcap_device *device) {
  tfcap_media input = interlaced("GRAY8", 12, 10), output = media_of("GRAY8", 12, 10);
  frame *in[FRAMES], *out = frame_new(output, 0, 0);
  make_frames(input, in);
  input.alternate = true;
  g_autoptr(tfcap_filter) filter = filter_for(device, "deinterlace", &input, &output, 2);
  for (int t = 0; t < FIELDS; t += t == 1 ? 2 : 1) {
    const frame field = field_of(in[t / 2], t % 2);
    const image *now = frame_component(in[t / 2], 0),
                *before = t >= 6 ? frame_component(in[2], 0) : NULL;
    launch(filter, &field, out, t % 2 ? TFCAP_FRAME_SECOND_FIELD : 0);
    receive_all(filter, 1);
    assert_component(out, 0, reference(&(moment){now, before, t % 2 ? now : before, NULL, t % 2}),
                     0.51);
  }
}

static void programs_say_what_they_do_with_fields(void) {
  static const struct {
    const char *text;
    unsigned frames;
    const char *error;
  } cases[] = {{"blur", 0},
               {"deinterlace | blur", 2},
               {"overlay(deinterlace(rate=frame), extra(uint8[2, 2]) | scale(4))", 1},
               {"deinterlace | mean | report; in", 0},
               {"mix(in, deinterlace)", 0, "*mix*both interlaced and deinterlaced*"},
               {"scale(8, 3) | deinterlace", 2},
               {"scale(8, 2) | deinterlace", 2, "*deinterlace*at least 3 rows, and gets 2*"},
               {"tensor", 0, "*tensor*whole frames*"}};
  tfcap_media in = interlaced("NV12", 8, 8);
  in.alternate = true;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_program) program = NULL;
    tfcap_media out = {sizeof out};
    assert_ok(tfcap_program_parse(cases[i].text, &program));
    g_assert_cmpuint(tfcap_program_deinterlaces(program), ==, cases[i].frames);
    if (cases[i].error) {
      assert_fails(tfcap_program_output(program, &in, &out), TFCAP_ERROR_INVALID, cases[i].error);
      continue;
    }
    assert_ok(tfcap_program_output(program, &in, &out));
    g_assert_cmpint(out.alternate, ==, !cases[i].frames);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("follows-its-formula-on-the-planes", follows_its_formula_on_the_planes);
  add_test("works-between-other-stages", works_between_other_stages);
  add_test("a-still-picture-converts-as-a-progressive-one",
           a_still_picture_converts_as_a_progressive_one);
  add_test("thin-lines-stand-still-at-the-edges", thin_lines_stand_still_at_the_edges);
  add_test("a-repeated-field-gives-the-same-picture", a_repeated_field_gives_the_same_picture);
  add_test("bob-takes-the-mean", bob_takes_the_mean);
  add_test("single-fields-give-the-rows-of-whole-frames",
           single_fields_give_the_rows_of_whole_frames);
  add_test("single-fields-are-deinterlaced", single_fields_are_deinterlaced);
  g_test_add_func("/programs-say-what-they-do-with-fields", programs_say_what_they_do_with_fields);
  return g_test_run();
}
