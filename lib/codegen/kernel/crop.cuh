// The phase that makes a block's part of a crop. Only the device knows the box, so there are no tables and
// any reduction has to fit: the box's columns go through shared memory in as many parts as they need.
// Each part is resized down its columns, and then across the rows.
namespace tfcap {

// The phase has `Floats` of shared memory from `Offset` on. `Taps` is the Triangle of crops.cu.
template <int Offset, int Floats, class Area, class Taps, bool HasAlpha> struct Crop {
  typedef Tile<Offset, Channels<0, 4>, Area> Result;
  typedef Channels<0, HasAlpha ? 4 : 3> Used;

  // The taps of one column or row of the result, with weights that add up to 1.
  struct Line {
    Taps taps;
    float scale;

    TFCAP_INLINE float weight(int tap) const { return taps.weight(tap) * scale; }
  };

  // The rows that a thread makes in each direction. Neighbouring rows share source pixels, and all
  // rows share the weights across. With alpha, two rows down would take too many registers.
  static constexpr int rows_down = HasAlpha ? 1 : 2, rows_across = 4;
  static constexpr int first_line = 4 * Result::plane;
  static constexpr int first_between =
      first_line + round_up((Area::width + Area::height) * sizeof(Line) / sizeof(float), 4);
  static constexpr int room = (Floats - first_between) / Used::count; // In pixels.
  static_assert(room >= 4 * round_up(Area::height, rows_across));

  int left, top, width, height; // The part of the area that is inside the crop.
  int pitch;                    // The source columns that fit between the two directions.

  static TFCAP_INLINE Line *columns() {
    return reinterpret_cast<Line *>(shared_at(Offset + first_line));
  }
  static TFCAP_INLINE Line *rows() { return columns() + Area::width; }
  TFCAP_INLINE float *between(int channel, int column, int row) const {
    return shared_at(Offset + first_between) + (row * pitch + column) + channel * (room & ~3);
  }

  TFCAP_INLINE void make_lines(const BoxRow &box, const Frame &frame, const Frame &source) const {
    share_out(width + height, [&](int i) {
      const bool is_row = i >= width;
      const Taps taps(is_row ? box.y : box.x, is_row ? box.height : box.width,
                      is_row ? top + i - width : left + i, is_row ? frame.height : frame.width,
                      is_row ? source.height : source.width);
      float total = 0;
      for (int tap = taps.first; tap <= taps.last; tap++) total += taps.weight(tap);
      (is_row ? rows()[i - width] : columns()[i]) = Line{taps, quick_inverse(total)};
    });
    barrier();
  }

  // Fills `between` from `count` source columns. `read` gives the colours of an `At`.
  template <class At, class Read> TFCAP_INLINE void go_down(int start, int count, Read read) const {
    const unsigned across = (count + At::width - 1) / At::width;
    share_out(across * ((height + rows_down - 1) / rows_down), [&](unsigned i) TFCAP_LAMBDA {
      const int column = i % across * At::width, row = i / across * rows_down;
      Line lines[rows_down];
      Colors<At::width> sums[rows_down] = {};
#pragma unroll
      for (int r = 0; r < rows_down; r++) {
        lines[r] = rows()[min(row + r, height - 1)];
        if (row + r >= height) lines[r].scale = 0;
      }
#pragma unroll 1
      for (int y = lines[0].taps.first & -At::height; y <= lines[rows_down - 1].taps.last;
           y += At::height) {
        auto colors = read(At{start + column, y});
#pragma unroll
        for (int k = 0; HasAlpha && k < At::count; k++) colors[k] = premultiplied(colors[k]);
#pragma unroll
        for (int j = 0; j < At::height; j++)
#pragma unroll
          for (int r = 0; r < rows_down; r++) {
            const float weight = lines[r].weight(y + j);
            if (weight == 0) continue; // The pixels may be infinite.
#pragma unroll
            for (int k = 0; k < At::width; k++) sums[r][k] += colors[j * At::width + k] * weight;
          }
      }
#pragma unroll
      for (int r = 0; r < rows_down; r++)
        Used::template write_row<Patch<At::width, 1>>(
            sums[r], 0, [&](int c) { return between(c, column, row + r); });
    });
    barrier();
  }

  // Adds the share of the columns in `between` to the result.
  TFCAP_INLINE void go_across(int start, int count, bool is_first) const {
    share_out(Area::width * ((height + rows_across - 1) / rows_across), [&](unsigned i) {
      const int column = i % Area::width, row = i / Area::width * rows_across;
      if (column >= width) return;
      const Line line = columns()[column];
      const int last = min(line.taps.last, start + count - 1);
      Color sums[rows_across] = {};
#pragma unroll 1
      for (int x = max(line.taps.first, start); x <= last; x++) {
        const float weight = line.weight(x);
#pragma unroll
        for (int r = 0; r < rows_across; r++)
          sums[r] += Used::color([&](int c) { return *between(c, x - start, row + r); }) * weight;
      }
#pragma unroll
      for (int r = 0; r < rows_across; r++) {
        const Pixel at = {left + column, top + row, r};
        if (row + r >= height) break;
        if (!is_first) sums[r] += Result::read(at)[0];
        if (!HasAlpha) sums[r].a = 1;
        Result::write(at, {sums[r]});
      }
    });
    barrier();
  }

  // The whole phase.
  template <class At, class Read>
  static TFCAP_INLINE void run(const BoxRow box, const Frame &frame, const Frame &source,
                               Read read) {
    Crop self = {max(Area::x(), 0), max(Area::y(), 0)};
    self.width = min(Area::x() + Area::width, frame.width) - self.left;
    self.height = min(Area::y() + Area::height, frame.height) - self.top;
    if (self.width <= 0 || self.height <= 0) return;
    if (box.count == 0) {
      share_out(Result::plane,
                [](int i) { reinterpret_cast<float4 *>(shared_at(Offset))[i] = {}; });
      return barrier();
    }
    self.pitch = unsigned(room / 4) / round_up(self.height, rows_across) * 4;
    self.make_lines(box, frame, source);
    const int first = columns()[0].taps.first & -4, end = columns()[self.width - 1].taps.last + 1;
    for (int start = first; start < end; start += self.pitch) {
      self.go_down<At>(start, min(end - start, self.pitch), read);
      self.go_across(start, min(end - start, self.pitch), start == first);
    }
  }

  static TFCAP_INLINE Color read(Pixel at) {
    return HasAlpha ? straight(Result::read(at)[0]) : Result::read(at)[0];
  }
};

} // namespace tfcap
