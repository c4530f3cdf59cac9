// Takes boxes from the source's pixels to those of a stage's picture, in the form that the stage reads.
namespace tfcap {

TFCAP_INLINE bool is_chosen(const PlaceLayout &a, const BoxRow &row) {
  return row.count > 0 && is_among(a.chosen, int(row.class_index));
}

// The part of a box that is in the picture, after it has grown. It is empty if the box is not chosen.
TFCAP_INLINE Rectangle visible_part(const PlaceLayout &a, const BoxRow &row) {
  if (!is_chosen(a, row)) return {};
  const Rectangle box = rectangle_of(row).through(a.to_picture);
  const float across = a.grow * (box.right - box.left), down = a.grow * (box.bottom - box.top);
  return Rectangle{box.left - across, box.top - down, box.right + across, box.bottom + down}.within(
      a.width, a.height);
}

// An object's plate sits on its box where there is room. Those of classes are stacked inside theirs, and for
// a crop at the bottom, so that they leave its object's plate free.
TFCAP_INLINE MarkLayout plate_for(const PlaceLayout &a, MarkLayout box, int rank, bool is_crop) {
  int width = 0;
  each_strip(a.text, box.class_index, box.percent,
             [&](StripLayout strip) { width += strip.width; });
  if (width == 0) return {};
  width += 2 * a.text->padding;
  const int height = a.text->height, left = max(min(box.left, int(a.width) - width), 0);
  int top = box.top >= height ? box.top - height : box.top;
  if (a.ranks) top = (is_crop ? max(box.bottom - a.ranks * height, 0) : box.top) + rank * height;
  if (top >= a.height) return {};
  box.left = left, box.right = min(left + width, int(a.width));
  box.top = top, box.bottom = top + height;
  box.is_plate = 1;
  return box;
}

} // namespace tfcap

// These two have a thread for each row.

// A region is there to be hidden, so one that is moved out of all bounds covers everything.
__global__ void tfcap_place_regions(const __grid_constant__ PlaceLayout a) {
  using namespace tfcap;
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= a.rows) return;
  Rectangle box = rectangle_of(a.from[index]).through(a.to_picture);
  if (box.is_empty()) box = {0, 0, a.width, a.height};
  if (!is_chosen(a, a.from[index])) box = {-1e30f, -1e30f, -1e30f, -1e30f};
  static_cast<BoxLayout *>(a.to)[index] = {box.left, box.top, box.right - box.left,
                                           box.bottom - box.top};
}

__global__ void tfcap_place_marks(const __grid_constant__ PlaceLayout a) {
  using namespace tfcap;
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= a.rows) return;
  MarkLayout *marks = static_cast<MarkLayout *>(a.to) + 2 * index;
  const BoxRow row = a.from[index];
  const Rectangle box = visible_part(a, row);
  marks[0] = marks[1] = MarkLayout{};
  if (box.is_empty()) return;
  MarkLayout outline = {};
  outline.left = min(int(box.left + 0.5f), int(a.width) - 1);
  outline.top = min(int(box.top + 0.5f), int(a.height) - 1);
  outline.right = max(int(box.right + 0.5f), outline.left + 1);
  outline.bottom = max(int(box.bottom + 0.5f), outline.top + 1);
  outline.class_index = int(row.class_index), outline.order = index;
  const bool has_score = a.shows_scores && row.score > 0 && row.score <= 1;
  outline.percent = has_score ? int(100 * row.score + 0.5f) : int(TFCAP_NO_SCORE);
  if (a.ranks == 0) marks[0] = outline;
  marks[1] = plate_for(a, outline, a.ranks ? index % a.ranks : 0, row.id >= 0);
}

// One block, which takes as many rows at a time as it has threads, and keeps their order.
__global__ void tfcap_place_crops(const __grid_constant__ PlaceLayout a) {
  using namespace tfcap;
  if (!takes_part()) return;
  TFCAP_SHARED Selection visible;
  BoxRow *crops = static_cast<BoxRow *>(a.to);
  const int rows = int(a.from->count);
  int count = 0;
  for (int first = 0; first < rows && count < a.most; first += block_threads) {
    const int found = visible.choose(min(rows - first, int(block_threads)), [&](int i) {
      return !visible_part(a, a.from[first + i]).is_empty();
    });
    const int added = min(found, a.most - count);
    share_out(added, [&](int i) {
      const BoxRow row = a.from[first + visible[i]];
      crops[count + i] = row_of(visible_part(a, row), row.score, row.class_index, row.id, 0);
    });
    count += added;
    barrier();
  }
  share_out(a.most, [&](int i) {
    if (i >= count) crops[i] = BoxRow{};
    crops[i].count = i < count ? count : 0;
  });
}
