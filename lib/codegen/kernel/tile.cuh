// The tuned way to what separable.cuh gives. A block works out each weight once, filters the rows
// that it needs across into shared memory, and then filters those down.
namespace tfcap {

// The channels of a colour that a plane uses.
template <int First, int Count> struct alignas(4 * Count) Channels {
  float values[Count];

  TFCAP_INLINE void set(Color c) {
    const float all[] = {c.r, c.g, c.b, c.a};
    for (int i = 0; i < Count; i++) values[i] = all[First + i];
  }

  TFCAP_INLINE Color get() const {
    float all[] = {0, 0, 0, 1};
    for (int i = 0; i < Count; i++) all[First + i] = values[i];
    return {all[0], all[1], all[2], all[3]};
  }
};

// For one strip of a tile, as wide as the block. Its lines are its columns, and then its rows.
struct Workspace {
  static constexpr int lines = TFCAP_BLOCK_WIDTH + TFCAP_TILE_HEIGHT, most_taps = 48, rows = 40;
  float weights[most_taps][lines]; // Those of a line sum to 1.
  struct alignas(8) {
    int first, count;
  } spans[lines];
  int top, bottom, taps_down, longest;
  float4 across[rows][TFCAP_BLOCK_WIDTH];

  static TFCAP_INLINE Workspace &shared() {
    TFCAP_SHARED Workspace one;
    return one;
  }

  template <class Taps> TFCAP_INLINE void weigh_line(int line, const Taps &taps, int count) {
    spans[line] = {taps.first, count};
    atomicMax(&longest, count);
    if (count == 0 || count > most_taps) return;
    float total = 0;
#pragma unroll 1
    for (int i = 0; i < count; i++) total += weights[i][line] = taps.weight(taps.first + i);
    const float scale = 1 / total;
#pragma unroll 1
    for (int i = 0; i < count; i++) weights[i][line] *= scale;
    if (line >= TFCAP_BLOCK_WIDTH)
      atomicMin(&top, taps.first), atomicMax(&bottom, taps.last), atomicAdd(&taps_down, count);
  }

  // One warp takes the columns, and one the rows.
  template <class Taps, class In, class Params>
  TFCAP_INLINE void weigh(const In &in, Place corner, int height, const Params &p) {
    together([&](int lane, int warp) {
      if (lane + warp == 0) top = 1 << 29, bottom = -top, taps_down = longest = 0;
    });
    together([&](int lane, int axis) {
      if (axis > 1 || (axis && lane >= height)) return;
      Place at = corner;
      at.x += axis ? 0 : lane, at.y += axis ? lane : 0;
      const bool inside = at.x < at.width && at.y < at.height;
      at.x = min(at.x, at.width - 1), at.y = min(at.y, at.height - 1);
      const Taps taps(axis, axis ? in.height : in.width, at, p);
      weigh_line(axis * TFCAP_BLOCK_WIDTH + lane, taps,
                 inside ? max(taps.last - taps.first + 1, 0) : 0);
    });
  }

  // Not where it would filter many rows that no tap reads.
  TFCAP_INLINE bool pays() const { return longest <= most_taps && bottom - top - 1LL <= taps_down; }
};

// The pixels that a block makes. `Op` keeps the tiles of a kernel apart. If it is `Unrolled`, a thread
// reads several rows at once.
template <int Op, class Value, int Width, int Height, bool Unrolled> struct Tile {
  static constexpr int strips = Width / TFCAP_BLOCK_WIDTH;
  typedef Value Row[TFCAP_BLOCK_WIDTH];
  Row sums[strips][Height];
  bool ready[strips];

  static TFCAP_INLINE Tile &shared() {
    TFCAP_SHARED Tile one;
    return one;
  }

  template <class In>
  static TFCAP_INLINE void filter_across(Workspace &work, const In &in, int top, int rows) {
    constexpr int share = Workspace::rows / TFCAP_BLOCK_HEIGHT, group = Unrolled ? share : 1;
    together([&](int lane, int warp) {
      const auto span = work.spans[lane];
#pragma unroll 1
      for (int row = warp * group; row < rows; row += TFCAP_BLOCK_HEIGHT * group) {
        Color row_sums[group] = {};
#pragma unroll 1
        for (int i = 0; i < span.count; i++)
#pragma unroll
          for (int k = 0; k < group; k++)
            row_sums[k] += in(span.first + i, top + row + k) * work.weights[i][lane];
#pragma unroll
        for (int k = 0; k < group; k++)
          reinterpret_cast<Row *>(work.across)[row + k][lane].set(row_sums[k]);
      }
    });
  }

  static TFCAP_INLINE void filter_down(const Workspace &work, Row *into, bool adds, int top,
                                       int rows) {
    together([&](int lane, int warp) {
#pragma unroll
      for (int round = 0; round < Height / TFCAP_BLOCK_HEIGHT; round++) {
        const int y = round * TFCAP_BLOCK_HEIGHT + warp;
        const auto span = work.spans[TFCAP_BLOCK_WIDTH + y];
        const int start = span.first - top, end = min(span.count, rows - start);
        Color sum = adds ? into[y][lane].get() : Color{};
#pragma unroll 1
        for (int i = max(-start, 0); i < end; i++)
          sum += reinterpret_cast<const Row *>(work.across)[start + i][lane].get() *
                 work.weights[i][TFCAP_BLOCK_WIDTH + y];
        into[y][lane].set(sum);
      }
    });
  }

  // All threads of the block call it. It makes nothing unless the surfaces are `aligned`.
  template <class Taps, class In, class Params>
  TFCAP_INLINE void make(bool aligned, const In &in, const Frame &frame, const Params &p) {
    Workspace &work = Workspace::shared();
#pragma unroll 1
    for (int strip = 0; takes_part() && strip < strips; strip++) {
      const Place corner = {frame, int(blockIdx.x) * Width + strip * TFCAP_BLOCK_WIDTH,
                            int(blockIdx.y) * Height};
      work.weigh<Taps>(in, corner, Height, p);
      const bool pays = aligned && work.pays();
      // Without taps, one round still has to write the zeros.
      const int first = min(work.top, work.bottom), last = work.bottom;
      together([&](int lane, int warp) {
        if (lane + warp == 0) ready[strip] = pays;
      });
#pragma unroll 1
      for (int top = first; pays && top <= last; top += Workspace::rows) {
        const int rows = min(last - top + 1, Workspace::rows);
        filter_across(work, in, top, rows);
        filter_down(work, sums[strip], top > first, top, rows);
      }
    }
  }

  // For a place among the block's.
  template <class Taps, class In, class Params>
  TFCAP_INLINE Color filtered(const In &in, Place at, const Params &p) const {
    const unsigned x = unsigned(at.x) % Width, strip = x / TFCAP_BLOCK_WIDTH;
    if (!ready[strip]) return tfcap::filtered<Taps>(in, at, p);
    return sums[strip][unsigned(at.y) % Height][x % TFCAP_BLOCK_WIDTH].get();
  }
};

} // namespace tfcap
