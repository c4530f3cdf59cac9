// What the kernels for boxes share: upright rectangles, and rows of boxes.
namespace tfcap {

struct Rectangle {
  float left, top, right, bottom;

  // NaN and infinity count as empty.
  TFCAP_INLINE bool is_empty() const {
    return !(right > left && bottom > top && isfinite((right - left) + (bottom - top)));
  }

  TFCAP_INLINE Rectangle within(float width, float height) const {
    return {clamp(left, 0.0f, width), clamp(top, 0.0f, height), clamp(right, 0.0f, width),
            clamp(bottom, 0.0f, height)};
  }

  // The bounding rectangle of the corners after a 3x3 matrix. It is empty if the result is
  // unbounded.
  TFCAP_INLINE Rectangle through(const float *m) const {
    Rectangle around = {3e38f, 3e38f, -3e38f, -3e38f};
    int sides = 0;
#pragma unroll
    for (int corner = 0; corner < 4; corner++) {
      const float x = corner & 1 ? right : left, y = corner & 2 ? bottom : top;
      const float w = m[6] * x + m[7] * y + m[8];
      const float across = (m[0] * x + m[1] * y + m[2]) / w,
                  down = (m[3] * x + m[4] * y + m[5]) / w;
      sides += (w > 0) - (w < 0);
      around = {fminf(around.left, across), fminf(around.top, down), fmaxf(around.right, across),
                fmaxf(around.bottom, down)};
    }
    return abs(sides) == 4 ? around : Rectangle{};
  }
};

TFCAP_INLINE bool is_among(const ChosenLayout &chosen, int class_index) {
  bool found = chosen.count == 0;
#pragma unroll 1
  for (int i = 0; i < chosen.count; i++) found |= chosen.classes[i] == class_index;
  return found;
}

TFCAP_INLINE Rectangle rectangle_of(const BoxRow &row) {
  return {row.x, row.y, row.x + row.width, row.y + row.height};
}

TFCAP_INLINE BoxRow row_of(Rectangle box, float score, float class_index, float id, int count) {
  return {box.left,    box.top, box.right - box.left, box.bottom - box.top, score,
          class_index, id,      float(count)};
}

} // namespace tfcap
