// The tuned way to what separable.cuh gives. A block works out each weight once, filters the rows
// that it needs across into shared memory, and then filters those down.
namespace tfcap {

// The CPU device runs a block's threads one after another, so there the first does the work of all.
#ifdef __CUDA_ARCH__
#define TFCAP_SHARED __shared__
TFCAP_INLINE bool takes_part() { return true; }
template <class Work> TFCAP_INLINE void together(Work work) {
  work(int(threadIdx.x), int(threadIdx.y));
  __syncthreads();
}
#else
#define TFCAP_SHARED static __thread
inline bool takes_part() { return threadIdx.x == 0 && threadIdx.y == 0; }
template <class Work> void together(Work work) {
  for (int i = 0; i < BLOCK_WIDTH * BLOCK_HEIGHT; i++) work(i % BLOCK_WIDTH, i / BLOCK_WIDTH);
}
#endif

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

// For one strip of a tile, as wide as the block. Its columns come first, and then its rows.
struct Workspace {
  static constexpr int lines = BLOCK_WIDTH + TILE_HEIGHT, most_taps = 48, rows = 40;
  float weights[most_taps][lines];
  struct alignas(8) {
    int first, count;
  } spans[lines];
  int top, bottom, taps_down, longest;
  float4 across[rows][BLOCK_WIDTH];

  static TFCAP_INLINE Workspace &shared() {
    TFCAP_SHARED Workspace one;
    return one;
  }

  // Half of the block takes the columns and half the rows, and four threads share each.
  template <class Taps, class In, class Params>
  TFCAP_INLINE void weigh(const In &in, Place corner, int height, const Params &p) {
    together([&](int lane, int warp) {
      if (lane + warp == 0) top = 1 << 30, bottom = -top, taps_down = longest = 0;
    });
    together([&](int lane, int warp) {
      const int axis = warp / 4, line = axis * BLOCK_WIDTH + lane;
      if (axis && lane >= height) return;
      Place at = corner;
      at.x += axis ? 0 : lane, at.y += axis ? lane : 0;
      const bool inside = at.x < at.width && at.y < at.height;
      at.x = min(at.x, at.width - 1), at.y = min(at.y, at.height - 1);
      const Taps taps(axis, axis ? in.height : in.width, at, p);
      const int count = inside ? max(taps.last - taps.first + 1, 0) : 0;
#pragma unroll 1
      for (int i = warp % 4; i < min(count, most_taps); i += 4)
        weights[i][line] = taps.weight(taps.first + i);
      if (warp % 4) return;
      spans[line] = {taps.first, count};
      atomicMax(&longest, count);
      if (axis && count)
        atomicMin(&top, taps.first), atomicMax(&bottom, taps.last), atomicAdd(&taps_down, count);
    });
  }

  // Not where the rows in between are more work than the taps themselves.
  TFCAP_INLINE bool pays() const {
    return longest <= most_taps && (taps_down == 0 || 3 * (bottom - top + 1LL) <= 2 * taps_down);
  }

  TFCAP_INLINE float total(int line) const {
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < spans[line].count; i++) sum += weights[i][line];
    return sum;
  }
};

// The pixels that a block makes. `Op` keeps the tiles of a kernel apart. If it is
// `Unrolled`, a thread reads several rows at once.
template <int Op, class Value, int Width, int Height, bool Unrolled> struct Tile {
  static constexpr int strips = Width / BLOCK_WIDTH;
  Value sums[Height][Width];
  float scale_across[Width], scale_down[strips][Height];
  bool ready[strips];

  static TFCAP_INLINE Tile &shared() {
    TFCAP_SHARED Tile one;
    return one;
  }

  template <class In> TFCAP_INLINE void filter(Workspace &work, const In &in, int left) {
    auto *across = reinterpret_cast<Value(*)[BLOCK_WIDTH]>(work.across);
#pragma unroll 1
    for (int top = work.top, bottom = work.bottom; top <= bottom; top += work.rows) {
      const int rows = min(bottom - top + 1, work.rows);
      together([&](int lane, int warp) {
        const auto span = work.spans[lane];
        constexpr int share = Workspace::rows / BLOCK_HEIGHT, group = Unrolled ? share : 1;
#pragma unroll 1
        for (int row = warp * share; row < min((warp + 1) * share, rows); row += group) {
          Color row_sums[group] = {};
#pragma unroll 1
          for (int i = 0; i < span.count; i++)
#pragma unroll
            for (int k = 0; k < group; k++)
              row_sums[k] += in(span.first + i, top + row + k) * work.weights[i][lane];
#pragma unroll
          for (int k = 0; k < group; k++) across[row + k][lane].set(row_sums[k]);
        }
      });
      together([&](int lane, int warp) {
#pragma unroll 1
        for (int y = warp; y < Height; y += BLOCK_HEIGHT) {
          const auto span = work.spans[BLOCK_WIDTH + y];
          const int start = span.first - top, end = min(span.count, rows - start);
          Color sum = sums[y][left + lane].get();
#pragma unroll 2
          for (int i = max(-start, 0); i < end; i++)
            sum += across[start + i][lane].get() * work.weights[i][BLOCK_WIDTH + y];
          sums[y][left + lane].set(sum);
        }
      });
    }
  }

  TFCAP_INLINE void begin(const Workspace &work, int strip, bool pays) {
    together([&](int lane, int warp) {
      const int x = strip * BLOCK_WIDTH + lane;
      if (lane + warp == 0) ready[strip] = pays;
      if (!pays) return;
      for (int y = warp; y < Height; y += BLOCK_HEIGHT) sums[y][x].set({});
      auto scale = [&](int line) { return work.spans[line].count ? 1 / work.total(line) : 0; };
      if (warp == 0) scale_across[x] = scale(lane);
      if (warp == 1 && lane < Height) scale_down[strip][lane] = scale(BLOCK_WIDTH + lane);
    });
  }

  // All threads of the block call it. `in` has to be aligned for it to make anything.
  template <class Taps, class In, class Params>
  TFCAP_INLINE void make(bool aligned, const In &in, const Frame &frame, const Params &p) {
    Workspace &work = Workspace::shared();
#pragma unroll 1
    for (int strip = 0; takes_part() && strip < strips; strip++) {
      const int left = strip * BLOCK_WIDTH;
      work.weigh<Taps>(in, {frame, int(blockIdx.x) * Width + left, int(blockIdx.y) * Height},
                       Height, p);
      const bool pays = aligned && work.pays();
      begin(work, strip, pays);
      if (pays) filter(work, in, left);
    }
  }

  // For a place among the block's.
  template <class Taps, class In, class Params>
  TFCAP_INLINE Color filtered(const In &in, Place at, const Params &p) const {
    const unsigned x = unsigned(at.x) % Width, y = unsigned(at.y) % Height, strip = x / BLOCK_WIDTH;
    if (!ready[strip]) return tfcap::filtered<Taps>(in, at, p);
    return sums[y][x].get() * (scale_across[x] * scale_down[strip][y]);
  }
};

} // namespace tfcap
