// A filter whose pixels each read their own taps. A line is one column or row of a block, and the
// block works out each line's taps once.
namespace tfcap {

// What a line needs, or any line of a block.
struct Needs {
  bool blending;  // The line has a second tap.
  bool more_taps; // The line has more taps than there is room for.
};

// Up to `Room` taps from `first` on. A line without any has a negative `first`.
template <int Room> struct Line {
  int first, count;
  float weights[Room];

  template <class Factors> TFCAP_INLINE Needs make(const Factors &factors, int axis, int index) {
    int least = 1 << 30, greatest = -1;
    factors.each_tap(axis, index, 1, [&](int tap, float) {
      least = min(least, tap), greatest = max(greatest, tap);
    });
    const bool fits = greatest - least < Room;
    first = greatest < 0 ? -1 : least, count = greatest < 0 || !fits ? 0 : greatest - least + 1;
    for (float &weight : weights) weight = 0;
    if (!count) return {true, !fits};
    float total = 0;
    factors.template each_tap<false>(axis, index, 1, [&](int tap, float weight) {
      weights[tap - least] += weight, total += weight;
    });
    const float scale = 1 / total;
    for (float &weight : weights) weight *= scale;
    return {true, false};
  }

  template <class Source> TFCAP_INLINE Color read(const Args &a, bool, const Line &down) const {
    Color sum = {};
#pragma unroll 1
    for (int j = 0; j < down.count; j++) {
      Color row = {};
#pragma unroll
      for (int i = 0; i < Room; i++) {
        // Without a branch, the reads of a row are under way at once.
        const Color c = Source::fetch(a, {max(first + min(i, count - 1), 0), down.first + j});
        if (i < count) row += c * weights[i];
      }
      sum += row * down.weights[j];
    }
    return sum;
  }
};

template <> struct alignas(8) Line<2> : Pair {
  template <class Factor> TFCAP_INLINE Needs make(const Factor &factor, int axis, int index) {
    const auto taps = factor.taps(axis, index);
    const int last = (axis ? factor.height : factor.width) - 1, start = clamp(taps.first, 0, last);
    float second = 0;
    if (clamp(taps.last, 0, last) > start)
      second = taps.weight(taps.last) / (taps.weight(taps.first) + taps.weight(taps.last));
    first = taps.last < taps.first ? -1 : start, share = second;
    return {second != 0, taps.last - taps.first > 1};
  }

  template <class Source>
  TFCAP_INLINE Color read(const Args &a, bool blending, const Line &down) const {
    if (blending) return Source::blend(a, *this, down);
    return Source::fetch(a, {first, down.first});
  }
};

// The lines of a block. Unless they are `Checked`, their taps are known to fit.
template <int Offset, class Area, int Room, bool Checked> struct Lines {
  // The lines of the columns come first, and then those of the rows.
  static TFCAP_INLINE Line<Room> &line(int i) {
    return reinterpret_cast<Line<Room> *>(shared_at(Offset))[i];
  }

  // Works out all lines, as a phase of its own.
  template <class Factors>
  static TFCAP_INLINE Needs make(const Frame &frame, const Factors &factors) {
    Needs any = {};
    share_out(Area::width + Area::height, [&](int i) TFCAP_LAMBDA {
      const int axis = i >= Area::width;
      const Needs own = line(i).make(factors, axis,
                                     axis ? clamp(Area::y() + i - Area::width, 0, frame.height - 1)
                                          : clamp(Area::x() + i, 0, frame.width - 1));
      any = {any.blending || own.blending, any.more_taps || own.more_taps};
    });
    return {any_in_block(any.blending), Checked && any_in_block(any.more_taps)};
  }

  // All reads of a patch are under way at once, so each case gets its own copy of the reads,
  // without branches.
  template <class Source, bool MayBeEmpty, class At>
  static TFCAP_INLINE Colors<At::count> read(const Args &a, At at, Needs needs) {
    const Line<Room> *columns = &line(at.x - Area::x()),
                     *rows = &line(Area::width + at.y() - Area::y());
    Colors<At::count> colors = {};
    if (MayBeEmpty && rows[0].first < 0 && rows[At::height - 1].first < 0) return colors;
    auto read_all = [&](bool blending) TFCAP_LAMBDA {
#pragma unroll
      for (int i = 0; i < At::count; i++) {
        const Line<Room> &across = columns[i % At::width], &down = rows[i / At::width];
        if (!MayBeEmpty || (across.first | down.first) >= 0)
          colors[i] = across.template read<Source>(a, blending, down);
      }
    };
    Room > 2 || needs.blending ? read_all(true) : read_all(false);
    return colors;
  }
};

// Chroma that goes to the pixels' grid and back has a tap on each side of its own sample. Along an
// axis, only the first and the last sample have weights of their own.
template <int Offset> struct Stencil {
  struct alignas(16) Weights {
    float of[3]; // The weights include the factors for tiny codes.
  };

  // The three sets of weights along an axis: for the first sample, those between, and the last.
  static TFCAP_INLINE Weights *along(int axis) {
    return reinterpret_cast<Weights *>(shared_at(Offset)) + 3 * axis;
  }

  // The block's last threads do this first of all, because the phases leave them the least work.
  template <class Factors>
  static TFCAP_INLINE void start(const Frame &frame, const Factors &factors) {
    for (int i = workers - 1 - int(threadIdx.x); i < 6; i += workers) {
      const int axis = i / 3, last = (axis ? frame.height : frame.width) - 1;
      const int index = i % 3 == 2 ? last : min(i % 3, last);
      Weights &own = along(0)[i] = {};
      factors.each_tap(axis, index, axis ? TINY_FIRST : TINY_SECOND,
                       [&](int tap, float weight) { own.of[tap - index + 1] += weight; });
    }
  }

  // A patch reads the samples around it once, and weighs them down the columns and then across.
  template <class Unpack, class At>
  static TFCAP_INLINE Colors<At::count> read(const Surface &s, const Frame &frame, At at) {
    auto weights = [&](int axis, int index) {
      return along(axis)[index >= (axis ? frame.height : frame.width) - 1 ? 2 : index > 0];
    };
    Colors<At::width + 2> rows[At::height + 2];
#pragma unroll
    for (int j = 0; j < At::height + 2; j++)
      rows[j] = Unpack::template tiny_row<At::width>(s, frame, at.x, at.y() + j - 1);
    Colors<At::count> colors;
#pragma unroll
    for (int k = 0; k < At::count; k++) {
      const int i = k % At::width, j = k / At::width;
      const Weights across = weights(0, at.x + i), down = weights(1, at.y() + j);
      auto column = [&](int x) {
        return rows[j][x] * down.of[0] + rows[j + 1][x] * down.of[1] + rows[j + 2][x] * down.of[2];
      };
      colors[k] = Unpack::decode(s, column(i) * across.of[0] + column(i + 1) * across.of[1] +
                                        column(i + 2) * across.of[2]);
    }
    return colors;
  }
};

} // namespace tfcap
