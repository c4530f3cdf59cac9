// A block's part of a picture, computed once into shared memory. Outside the picture it repeats the
// edge, so that reads need no clamping.
namespace tfcap {

// A tile has a plane for each channel, from float number `Offset` of shared memory on. In a
// `Skewed` tile, every fourth row starts a little later, so that threads which write rows four
// apart meet different memory banks.
template <int Offset, class Used, class Covered, bool Skewed = false> struct Tile : Covered {
  typedef Used channels;
  static constexpr int before = round_up(Tile::left, 4) - Tile::left;
  static constexpr int pitch = round_up(before + Tile::width, 4);
  static constexpr int plane = (pitch + Skewed) * Tile::height;

  // The column and the row count from the area's corner.
  static TFCAP_INLINE float *cell(int channel, int column, int row) {
    return shared_at(Offset + before + channel * plane + row * pitch + (Skewed ? row & ~3 : 0) +
                     column);
  }

  // The constant part of the address stays apart, so that it goes into the instruction.
  template <class At> static TFCAP_INLINE float *near(At at, int channel, int dx, int dy) {
    if (Skewed) return cell(channel, at.x - Tile::x() + dx, at.y() - Tile::y() + dy);
    return cell(0, at.x - Tile::x(), at.top - Tile::y()) +
           (channel * plane + (at.below + dy) * pitch + dx);
  }

  template <class At> static TFCAP_INLINE Colors<At::count> read(At at, int dx = 0, int dy = 0) {
    return Used::template read<At>([&](int c, int j) { return near(at, c, dx, dy + j); });
  }

  template <class At> static TFCAP_INLINE void write(At at, const Colors<At::count> &colors) {
#pragma unroll
    for (int j = 0; j < At::height; j++)
      Used::template write_row<At>(colors, j, [&](int c) { return near(at, c, 0, j); });
  }

  // Fills the part of the tile that lies outside the picture.
  static TFCAP_INLINE void repeat_edges(const Frame &frame) {
    const int x = Tile::x(), y = Tile::y();
    if (x >= 0 && y >= 0 && x + Tile::width <= frame.width && y + Tile::height <= frame.height)
      return;
    share_out(Tile::width * Tile::height, [&](unsigned i) {
      const int column = i % Tile::width, row = i / Tile::width;
      const int from_column = clamp(column, -x, frame.width - 1 - x),
                from_row = clamp(row, -y, frame.height - 1 - y);
      if (from_column == column && from_row == row) return;
#pragma unroll
      for (int c = 0; c < Used::count; c++) *cell(c, column, row) = *cell(c, from_column, from_row);
    });
    barrier();
  }

  // Fills the tile, as a phase of its own. For a `Gate`, it returns whether any pixel is other than
  // 0.
  template <class Shape, bool Gate, class Make>
  static TFCAP_INLINE bool fill(const Frame &frame, Make make) {
    bool any = false;
    Shape::template run<Covered>(frame.width, frame.height, make,
                                 [&](auto at, const auto &colors) TFCAP_LAMBDA {
                                   write(at, colors);
                                   for (const Color &c : colors.values) any |= c.r != 0;
                                 });
    if constexpr (Gate)
      any = any_in_block(any);
    else
      barrier();
    repeat_edges(frame);
    return any;
  }

  // Whether a gate is open anywhere in a block that no region is near. The compiler can often work
  // that out, and then leaves out the loop over the pixels.
  template <class Shape, class Make>
  static TFCAP_INLINE bool is_open_without_boxes(const Frame &frame, Make make) {
    bool any = false;
    Shape::template run<Covered>(
        frame.width, frame.height,
        [&](auto at) TFCAP_LAMBDA {
          at.has_boxes = false;
          return make(at);
        },
        [&](auto, const auto &colors) TFCAP_LAMBDA {
          for (const Color &c : colors.values) any |= c.r != 0;
        });
    return any_in_block(any);
  }
};

// The regions that are near a block's area, so that its pixels need not go through all of them.
template <int Offset, class Area> struct NearBoxes {
  int count;
  alignas(16) BoxLayout boxes[TFCAP_NEAR_BOXES];

  static TFCAP_INLINE NearBoxes &list() {
    return *reinterpret_cast<NearBoxes *>(shared_at(Offset));
  }

  // Makes the list, as a phase of its own. `near(box, area)` says which regions to keep.
  template <class Near> static TFCAP_INLINE void find(RegionsLayout all, int fields, Near near) {
    if (all.count == 0) return;
    const BoxLayout area = {float(Area::x()), float(Area::y() * fields), float(Area::width),
                            float(Area::height * fields)};
    if (threadIdx.x == 0) list().count = 0;
    barrier();
    share_out(unsigned(all.count), [&](unsigned i) {
      if (!near(all.boxes[i], area)) return;
      const int place = atomicAdd(&list().count, 1);
      if (place < TFCAP_NEAR_BOXES) list().boxes[place] = all.boxes[i];
    });
    barrier();
  }

  static TFCAP_INLINE bool is_empty(RegionsLayout all) {
    return all.count == 0 || list().count == 0;
  }

  static TFCAP_INLINE RegionsLayout among(RegionsLayout all, Pixel at) {
    if (!at.has_boxes) return {};
    if (!at.tiled || all.count == 0 || list().count > TFCAP_NEAR_BOXES) return all;
    return {list().boxes, list().count};
  }
};

} // namespace tfcap
