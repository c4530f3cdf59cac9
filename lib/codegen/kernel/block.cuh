// How the threads of a block share its pixels. A block works in phases, with a barrier after each.
namespace tfcap {

struct Args; // The generated code defines Args.

// The blocks to ask for in the launch bounds, where fewer blocks give each thread more registers.
// From sm_120 on, a filter needs a few more. A sampling stage that moves pixels needs them there
// too, and on any GPU if the rows are unaligned.
constexpr int least_blocks(int planned, bool has_filter, bool moves_pixels) {
  if (planned <= 2) return planned;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1200
  return has_filter ? 2 : planned - moves_pixels;
#else
  return planned - (moves_pixels && !TFCAP_ALIGNED);
#endif
}

// The block's shared memory. The generator defines the size, and gives out the offsets.
TFCAP_INLINE float *shared_at(int offset) {
  TFCAP_SHARED float4 memory[shared_floats / 4 + (shared_floats == 0)];
  return reinterpret_cast<float *>(memory) + offset;
}

// On a GPU, a block's shared memory starts with arbitrary contents. The CPU device fills it with
// NaN, so that a read of what the block has not written shows in the tests.
TFCAP_INLINE void forget_shared() {
#ifndef __CUDA_ARCH__
  memset(shared_at(0), 0xff, shared_floats * sizeof(float));
#endif
}

constexpr int round_up(int number, int unit) { return (number + unit - 1) / unit * unit; }

// The pixels of one picture that a block makes: its own Across x Down, and a margin on each side.
template <int Across, int Down, int Left, int Top, int Right, int Bottom> struct Area {
  static constexpr int left = Left, top = Top, right = Right, bottom = Bottom;
  static constexpr int across = Across, down = Down;
  static constexpr int width = Left + Across + Right, height = Top + Down + Bottom;

  static TFCAP_INLINE int x() { return int(blockIdx.x) * Across - Left; }
  static TFCAP_INLINE int y() { return int(blockIdx.y) * Down - Top; }
};

// The pixels that one thread makes together. The place is a multiple of the size, and may be partly
// outside the picture. The last three members are constants once everything is inlined.
template <int Width, int Height> struct Patch {
  static constexpr int width = Width, height = Height, count = Width * Height;
  int x, top;
  // Without these defaults, NVRTC 13.0 takes `top` for 0 in `test ? other : Pixel{x, top}`.
  int below = 0;         // Rows below `top`, kept apart so that the compiler sees shared reads.
  bool tiled = false;    // The patch lies in the block's area, so the tiles hold what is around it.
  bool has_boxes = true; // False if no region is near the block.

  TFCAP_INLINE int y() const { return top + below; }
};
typedef Patch<1, 1> Pixel;
typedef Patch<TFCAP_PATCH_WIDTH, TFCAP_PATCH_HEIGHT> WholePatch;

// A patch's colours, row by row.
template <int Count> struct Colors {
  Color values[Count];

  TFCAP_INLINE Color &operator[](int i) { return values[i]; }
  TFCAP_INLINE const Color &operator[](int i) const { return values[i]; }
};

// Pixel `i` of the patch, or the nearest pixel inside the picture if that one is outside.
template <class At> TFCAP_INLINE Pixel pixel_of(At at, int i, int width, int height) {
  if (At::count == 1) return {at.x, at.top, at.below, at.tiled, at.has_boxes};
  return {min(at.x + i % At::width, width - 1), min(at.y() + i / At::width, height - 1), 0,
          at.tiled, at.has_boxes};
}

// The colours that `Op` makes of each pixel of the patch, from those of its inputs.
template <auto Op, class At, class... Inputs>
TFCAP_INLINE Colors<At::count> each_pixel(const Args &a, const Frame &frame, At at,
                                          const Inputs &...inputs) {
  Colors<At::count> made;
#pragma unroll
  for (int i = 0; i < At::count; i++)
    made[i] = Op(a, pixel_of(at, i, frame.width, frame.height), inputs[i]...);
  return made;
}

// Calls `Op` once for each pixel of the patch that is inside the picture.
template <auto Op, class Out, class At, class... Inputs>
TFCAP_INLINE Colors<At::count> visit_pixels(const Args &a, Out &&out, const Frame &frame, At at,
                                            const Inputs &...inputs) {
#pragma unroll
  for (int i = 0; i < At::count; i++)
    if (at.x + i % At::width < frame.width && at.y() + i / At::width < frame.height)
      Op(a, pixel_of(at, i, frame.width, frame.height), inputs[i]..., out);
  return {};
}

// What a stage is told of a pixel. Fields that cannot change from frame to frame are set to
// constants, for the compiler's sake.
template <int StepX, int StepY, bool Interlaced>
TFCAP_INLINE Place place_of(Frame frame, Pixel at, int pass) {
  frame.step_x = StepX, frame.step_y = StepY;
  if (!Interlaced) frame.fields = 1, frame.field = 0, frame.rows = frame.height;
  return {frame, at.x, at.y(), pass};
}

// The two shapes of a thread's work follow. Each calls `put(at, make(at))` all over the part of an
// area that is inside the picture.

// Patches suit work that reads only its own pixels, because neighbours share their loads, chroma
// and stores.
struct Patches {
  template <class Area, int Width = WholePatch::width, class Work>
  static TFCAP_INLINE void each(int width, int height, Work work) {
    constexpr unsigned columns = Area::width / Width, rows = Area::height / WholePatch::height;
    share_out(columns * rows, [&](unsigned i) TFCAP_LAMBDA {
      const int x = Area::x() + i % columns * Width,
                y = Area::y() + i / columns * WholePatch::height;
      if (unsigned(x) < unsigned(width) && unsigned(y) < unsigned(height))
        work(WholePatch{x, y, 0, true});
    });
  }

  template <class Area, class Make, class Put>
  static TFCAP_INLINE void run(int width, int height, Make make, Put put) {
    each<Area>(width, height, [&](WholePatch at) TFCAP_LAMBDA { put(at, make(at)); });
  }
};

// Strips are for all other work. A warp's threads lie side by side, and each makes a column of
// `Rows` pixels. Where the picture ends, `Exact` strips stop, and others repeat the last row so as
// to have no branches.
template <int Rows, bool Exact> struct Strips {
  template <class Area, class Make, class Put>
  static TFCAP_INLINE void run(int width, int height, Make make, Put put) {
    const int top = max(Area::y(), 0), end = min(Area::y() + Area::height, height);
    share_out(Area::width * round_up(Area::height, Rows) / Rows, [&](unsigned i) TFCAP_LAMBDA {
      const int x = Area::x() + i % Area::width, y = top + i / Area::width * Rows;
      if (unsigned(x) >= unsigned(width) || y >= end) return;
      Colors<1> made[Rows];
#pragma unroll
      for (int k = 0; k < Rows; k++) {
        if (Exact && y + k >= end) break;
        made[k] = make(Pixel{x, Exact ? y : min(y + k, end - 1), Exact ? k : 0, true});
      }
#pragma unroll
      for (int k = 0; k < Rows; k++)
        if (y + k < end) put(Pixel{x, y, k, true}, made[k]);
    });
  }
};

// A `put` that does nothing, for results that their stage has written already.
struct Nowhere {
  template <class At, class Made> TFCAP_INLINE void operator()(At, const Made &) const {}
};

// The channels of a colour that a picture has: `Count` of them, from `First` on. The others are 0,
// or for alpha 1.
template <int First, int Count> struct Channels {
  static constexpr int count = Count;

  static TFCAP_INLINE float get(const Color &c, int channel) {
    const float all[] = {c.r, c.g, c.b, c.a};
    return all[First + channel];
  }

  template <class Read> static TFCAP_INLINE Color color(Read read) {
    float all[] = {0, 0, 0, 1};
#pragma unroll
    for (int channel = 0; channel < Count; channel++) all[First + channel] = read(channel);
    return {all[0], all[1], all[2], all[3]};
  }

  // Reads a patch from planes of floats, where `row(channel, j)` is its first float in row j.
  template <class At, class Row> static TFCAP_INLINE Colors<At::count> read(Row row) {
    struct alignas(4 * At::width) Run {
      float values[At::width];
    } runs[At::height][Count];
    Colors<At::count> colors;
#pragma unroll
    for (int i = 0; i < At::height * Count; i++)
      runs[i / Count][i % Count] = *reinterpret_cast<const Run *>(row(i % Count, i / Count));
#pragma unroll
    for (int i = 0; i < At::count; i++)
      colors[i] = color([&](int c) { return runs[i / At::width][c].values[i % At::width]; });
    return colors;
  }

  template <class At, class Row>
  static TFCAP_INLINE void write_row(const Colors<At::count> &colors, int j, Row row) {
#pragma unroll
    for (int c = 0; c < Count; c++) {
      const Color *from = &colors[j * At::width];
      if constexpr (At::width == 1)
        *row(c) = get(*from, c);
      else
        *reinterpret_cast<float4 *>(row(c)) = {get(from[0], c), get(from[1], c), get(from[2], c),
                                               get(from[3], c)};
    }
  }
};

} // namespace tfcap
