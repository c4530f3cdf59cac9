//!tfcap 1
//!stage draw
//!about Draws boxes over the picture: an outline for each, with its label and its score on a plate. The classes
//!about from `top` are listed inside their box, without an outline. A class without a name shows its number.
//!example draw(in, boxes(label='face'))
//!boxes marks
//!param regions label  # Of the boxes to draw; by default all.
//!param enum text = both in [none, label, score, both] structural  # What the plates say.
//!param int thickness = 0 in [0, 1024] structural  # Of the outlines; 0 follows the picture's height.
//!param int size = 0 in [0, 256] structural  # Of the letters, in pixels; 0 follows the picture's height.
//!param color color = 0x000000  # Of all boxes. Black gives each class a colour of its own.
//!param text font = auto  # As Pango names it; by default 'Sans Bold'.
//!let int line = thickness ? thickness : max(round(in.height / 360), 2)
//!let float white = in.transfer == 8 ? 0.58 : in.transfer == 9 ? 0.75 : 1  # The white of SDR, in PQ and in HLG.
//!gate in
//!near
//!opaque
//!heavy

#include "codegen/kernel/class_color.cuh"

// The marks are passed in the parameter of regions, so each comes as a BoxLayout.
__device__ MarkLayout as_mark(BoxLayout box) {
  MarkLayout mark;
  memcpy(&mark, &box, sizeof mark);
  return mark;
}

// Whether the mark has any pixel in the rectangle.
__device__ bool touches(MarkLayout mark, int left, int top, int right, int bottom, int line) {
  const bool meets =
      right > mark.left && left < mark.right && bottom > mark.top && top < mark.bottom;
  const bool is_enclosed = left >= mark.left + line && right <= mark.right - line &&
                           top >= mark.top + line && bottom <= mark.bottom - line;
  return meets && mark.right > mark.left && (mark.is_plate || !is_enclosed);
}

__device__ bool near(BoxLayout box, BoxLayout area, const Params &p) {
  return touches(as_mark(box), int(area.x), int(area.y), int(area.x + area.width),
                 int(area.y + area.height), p.line);
}

// The uppermost mark at a pixel, or an empty mark if there is none. Plates lie over outlines, and
// better boxes over worse ones.
__device__ MarkLayout top_mark(Place at, const Params &p) {
  MarkLayout best = {};
  int highest = -1;
#pragma unroll 1
  for (int i = 0; i < int(p.label.count); i++) {
    const MarkLayout mark = as_mark(p.label.boxes[i]);
    const int height = mark.is_plate << 16 | (0xffff - mark.order);
    if (height > highest && touches(mark, at.x, at.y, at.x + 1, at.y + 1, p.line))
      best = mark, highest = height;
  }
  return best;
}

__device__ bool shows(Color, Place at, const Params &p) { return top_mark(at, p).right != 0; }

// How much of a pixel of the plate is ink.
__device__ float ink_at(const TextLayout *text, MarkLayout plate, int x, int y) {
  x -= text->padding;
  StripLayout found = {};
  int column = 0;
  tfcap::each_strip(text, plate.class_index, plate.percent, [&](StripLayout strip) {
    if (x >= 0 && x < strip.width) found = strip, column = x;
    x -= strip.width;
  });
  const uint8_t *bytes = reinterpret_cast<const uint8_t *>(text);
  return found.width ? bytes[found.offset + y * found.width + column] * (1.0f / 255) : 0;
}

// Few pixels get here, so this is not inlined: one copy of the code serves all of a thread's
// pixels.
__device__ __noinline__ Color paint_of(MarkLayout mark, const TextLayout *text, int x, int y,
                                       Color asked) {
  const bool by_class = asked.r + asked.g + asked.b == 0;
  const Color paint = by_class ? class_color(max(mark.class_index, 0)) : asked;
  if (!mark.is_plate) return paint;
  const float ink = luma(paint) < 0.5f;
  return lerp(paint, Color{ink, ink, ink, 1}, ink_at(text, mark, x - mark.left, y - mark.top));
}

__device__ Color draw(Color c, Array<uint8_t> text, Place at, const Params &p) {
  const MarkLayout mark = top_mark(at, p);
  if (mark.right == 0) return c;
  c = paint_of(mark, reinterpret_cast<const TextLayout *>(text.data()), at.x, at.y, p.color) *
      p.white;
  c.a = 1;
  return c;
}
