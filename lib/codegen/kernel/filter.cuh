// A separable filter in two steps: down the columns, and then across what that gave.
//
// In both steps a thread combines a band of taps into four results, for four lanes at once. Going
// down, the lanes are four samples that lie side by side, as in one word of a frame. Going across,
// they are four rows of one channel.
namespace tfcap {

struct Square {
  float values[4][4]; // By result, then by lane.

  TFCAP_INLINE float4 lane(int l) const {
    return {values[0][l], values[1][l], values[2][l], values[3][l]};
  }

  template <class Change> TFCAP_INLINE void each(Change change) {
#pragma unroll
    for (int k = 0; k < 16; k++) change(values[k / 4][k % 4], k / 4, k % 4);
  }
};

TFCAP_INLINE float part(const float4 &v, int i) {
  return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w;
}

// Which taps of a band a thread takes: four from `first` on, and so on every `step` before `end`.
struct Rounds {
  int first, end, step;
};

// `load(i, taps)` gives four taps from the band's i-th on. Unless they are all `Finite`, a result
// that is not is worked out again, because a weight of 0 would have spread it to its neighbours.
template <class Combine, bool Finite, class Load>
TFCAP_INLINE Square combine_band(const Table &table, int group, Band band, Rounds rounds,
                                 Load load) {
  Square sums;
#pragma unroll 1
  for (bool careful = !Combine::weighs;; careful = true) {
    float common[4] = {Combine::none(), Combine::none(), Combine::none(), Combine::none()};
    sums.each([](float &sum, int, int) { sum = Combine::none(); });
#pragma unroll 1
    for (int i = rounds.first; i < rounds.end; i += rounds.step) {
      float4 taps[4];
      load(i, taps);
      if (!Combine::weighs && i >= band.common_first &&
          i + 4 <= band.common_first + band.common_count) {
#pragma unroll
        for (int k = 0; k < 16; k++)
          common[k % 4] = Combine::join(common[k % 4], part(taps[k / 4], k % 4));
        continue;
      }
      const float4 *row = table.weights(group) + unsigned(i * table.groups);
      const float4 weights[] = {row[0], row[table.groups], row[2 * table.groups],
                                row[3 * table.groups]};
      auto take_all = [&](auto taking) TFCAP_LAMBDA {
#pragma unroll
        for (int k = 0; k < 4; k++)
          sums.each([&](float &sum, int j, int l) {
            sum = taking(sum, part(taps[k], l), part(weights[k], j));
          });
      };
      if (careful)
        take_all(
            [](float sum, float tap, float weight) { return take<Combine>(sum, tap, weight); });
      else
        take_all([](float sum, float tap, float weight) { return sum + tap * weight; });
    }
    if (!Combine::weighs)
      sums.each([&](float &sum, int, int l) { sum = Combine::join(sum, common[l]); });
    if (Finite || careful) return sums;
    float all = 0;
    sums.each([&](float sum, int, int) { all += sum; });
    if (isfinite(all)) return sums;
  }
}

// Shares a band among `split` neighbouring threads, of which this is number `own`. The first gets the
// whole result.
template <class Combine, class Work>
TFCAP_INLINE Square combine_split(int count, unsigned split, unsigned own, Work work) {
#ifdef __CUDA_ARCH__
  Square sums = work(Rounds{int(4 * own), count, int(4 * split)});
  const unsigned team = ~0u >> (32 - split) << (threadIdx.x % 32 - own);
#pragma unroll 1
  for (unsigned apart = split / 2; apart > 0; apart /= 2)
    sums.each(
        [&](float &sum, int, int) { sum = Combine::join(sum, __shfl_xor_sync(team, sum, apart)); });
#else
  Square sums;
  sums.each([](float &sum, int, int) { sum = Combine::none(); });
  for (unsigned each = 0; own == 0 && each < split; each++) {
    const Square its = work(Rounds{int(4 * each), count, int(4 * split)});
    sums.each([&](float &sum, int j, int l) { sum = Combine::join(sum, its.values[j][l]); });
  }
#endif
  return sums;
}

// What a filter reads is rows of samples, in one plane or in one for each channel. `Step` samples lead
// from a pixel to the next, and hexadecimal digit c of `Offsets` says which of them is channel c.
template <int Planes, int Step, unsigned Offsets> struct Rows {
  static constexpr int planes = Planes, step = Step;
  static TFCAP_INLINE int plane_of(int channel) { return Planes > 1 ? channel : 0; }
  static TFCAP_INLINE int offset_of(int channel) { return Offsets >> 4 * channel & 15; }
};

// Rows in memory, whose samples have `Bytes` bytes: codes in the bits of `Mask`, or floats.
template <int Bytes, unsigned Mask, class Layout> struct StoredRows : Layout {
  static constexpr bool finite = Bytes < 4;
  static constexpr float down_scale = finite ? TINY_FIRST : 1;
  static constexpr float across_scale = finite ? TINY_SECOND / float(Mask & -Mask) : 1;
  const PlanesLayout &memory;

  static TFCAP_INLINE float4 four_at(const unsigned char *at) {
    if (Bytes == 4) return *reinterpret_cast<const float4 *>(at);
    const unsigned first = load<unsigned>(at, true);
    if (Bytes == 1)
      return {Tiny::of_byte(first, 0), Tiny::of_byte(first, 1), Tiny::of_byte(first, 2),
              Tiny::of_byte(first, 3)};
    const unsigned second = load<unsigned>(at + 4, true);
    return {Tiny::of(first & Mask), Tiny::of(first >> 16 & Mask), Tiny::of(second & Mask),
            Tiny::of(second >> 16 & Mask)};
  }

  static TFCAP_INLINE float one_at(const unsigned char *at) {
    if (Bytes == 4) return *reinterpret_cast<const float *>(at);
    return Tiny::of(Bytes == 1 ? *at : load<unsigned short>(at, false) & Mask);
  }

  // Four samples from number `sample` on, in four rows from `y` on. Past an end, the last repeats.
  TFCAP_INLINE void read(const int *size, int plane, int sample, int y, float4 *out) const {
    const int last = size[0] * Layout::step - 1;
    const unsigned char *rows[4],
        *start = memory.plane[plane] + unsigned(min(sample, last) * Bytes);
#pragma unroll
    for (int k = 0; k < 4; k++)
      rows[k] = start + size_t(unsigned(k ? min(y + k, size[1] - 1) : y)) * memory.stride[plane];
    if (memory.aligned && sample + 3 <= last) {
#pragma unroll
      for (int k = 0; k < 4; k++) out[k] = four_at(rows[k]);
      return;
    }
    auto next = [&](int l) { return unsigned(clamp(last - sample, 0, l) * Bytes); };
#pragma unroll
    for (int k = 0; k < 4; k++)
      out[k] = {one_at(rows[k]), one_at(rows[k] + next(1)), one_at(rows[k] + next(2)),
                one_at(rows[k] + next(3))};
  }
};

// Rows that are computed as they are read.
template <class Source, class Used, class Layout> struct ComputedRows : Layout {
  static constexpr bool finite = false;
  static constexpr float down_scale = 1, across_scale = 1;
  const Args &args;
  bool aligned;

  TFCAP_INLINE void read(const int *size, int, int sample, int y, float4 *out) const {
    auto compute = [&](bool whole_words) TFCAP_LAMBDA {
#pragma unroll
      for (int k = 0; k < 4; k++) {
        float four[4] = {};
#pragma unroll
        for (int i = 0; i < 4 / Layout::step; i++) {
          const Color c =
              Source::fetch(args, {min(int(unsigned(sample) / Layout::step) + i, size[0] - 1),
                                   min(y + k, size[1] - 1), 0, whole_words});
#pragma unroll
          for (int l = 0; l < Used::count; l++) four[i * Layout::step + l] = Used::get(c, l);
        }
        out[k] = {four[0], four[1], four[2], four[3]};
      }
    };
    aligned ? compute(true) : compute(false);
  }
};

// Fills `Tile`. Between the steps, `Columns` columns at a time lie in shared memory from `Offset` on;
// or all lie in device memory, where another kernel has put them.
template <class Source, class Combine, class Tile, int Offset, int Columns> struct Filter {
  static constexpr unsigned groups = Tile::width / 4, quads = Tile::height / 4;
  static constexpr unsigned channels = Tile::channels::count, step = Source::step;

  static TFCAP_INLINE Table across(const FilterLayout &f) {
    return {f, 0, int(blockIdx.x), groups};
  }
  static TFCAP_INLINE Table down(const FilterLayout &f) { return {f, 1, int(blockIdx.y), quads}; }
  static TFCAP_INLINE bool fits(const FilterLayout &f) {
    return across(f).span().covered && down(f).span().covered;
  }

  // A block of the kernel that makes the tables.
  template <class Factors>
  static TFCAP_INLINE void make_table(const FilterLayout &f, const Frame &frame,
                                      const Factors &factors) {
    const int axis = blockIdx.y;
    weigh<Tile>(f, axis, frame, factors, axis ? Source::down_scale : Source::across_scale);
  }

  static TFCAP_INLINE Square combine_down(const FilterLayout &f, const Source &source, Table table,
                                          int quad, Band band, Rounds rounds, int plane,
                                          int sample) {
    Square sums = combine_band<Combine, Source::finite>(
        table, quad, band, rounds, [&](int i, float4 *taps) TFCAP_LAMBDA {
          source.read(f.source, plane, sample, band.first + i, taps);
        });
    if (!Combine::weighs) sums.each([](float &sum, int, int) { sum *= Source::down_scale; });
    return sums;
  }

  // One thread's part of the tile: four columns of four rows of one channel.
  struct Part {
    unsigned quad, channel, group;

    TFCAP_INLINE Part(unsigned i)
        : quad(i % quads), channel(i / quads % channels), group(i / (quads * channels)) {}

    TFCAP_INLINE void put(Square sums, bool joins) const {
      if (!Combine::weighs) sums.each([](float &sum, int, int) { sum *= Source::across_scale; });
#pragma unroll
      for (int l = 0; l < 4; l++) {
        float4 &to =
            *reinterpret_cast<float4 *>(Tile::cell(channel, 4 * group, 4 * quad) + l * Tile::pitch);
        if (joins)
          for (int j = 0; j < 4; j++)
            sums.values[j][l] = Combine::join(sums.values[j][l], part(to, j));
        to = sums.lane(l);
      }
    }
  };

  // Four rows of one sample. The gap after each fourth sample spreads a warp over the memory banks.
  static TFCAP_INLINE float4 *in_shared(int plane, int sample, int quad) {
    constexpr int plane_size = Columns * step * quads + Columns * step / 4;
    return reinterpret_cast<float4 *>(shared_at(Offset)) +
           (plane * plane_size + sample * int(quads) + (sample >> 2) + quad);
  }

  static TFCAP_INLINE void down_to_shared(const FilterLayout &f, const Source &source, int first,
                                          int count) {
    const unsigned words = (count * step + 3) / 4;
    share_out(words * quads * Source::planes, [&](unsigned i) TFCAP_LAMBDA {
      const unsigned line = i / words, sample = 4 * (i - line * words);
      const int quad = line % quads, plane = Source::planes > 1 ? line / quads : 0;
      const Band band = down(f).band(quad);
      const Square sums = combine_down(f, source, down(f), quad, band, {0, band.count, 4}, plane,
                                       first * step + sample);
#pragma unroll
      for (int l = 0; l < 4; l++) in_shared(plane, sample, quad)[l * quads] = sums.lane(l);
    });
  }

  // Takes the rounds that start from column `first` to just before `end`.
  static TFCAP_INLINE void across_from_shared(const FilterLayout &f, int first, int end,
                                              bool joins) {
    share_out(groups * quads * channels, [&](unsigned i) TFCAP_LAMBDA {
      const Part own(i);
      const Band band = across(f).band(own.group);
      const float4 *columns[4];
#pragma unroll
      for (int k = 0; k < 4; k++)
        columns[k] = in_shared(
            Source::plane_of(own.channel),
            (band.first - first + k) * int(step) + Source::offset_of(own.channel), own.quad);
      const Rounds rounds = {max((first - band.first + 3) & ~3, 0),
                             min(band.count, end - band.first), 4};
      own.put(combine_band<Combine, Source::finite>(
                  across(f), own.group, band, rounds,
                  [&](unsigned tap, float4 *taps) TFCAP_LAMBDA {
#pragma unroll
                    for (int k = 0; k < 4; k++)
                      taps[k] = columns[k][tap / 4 * (4 * step * quads + step)];
                  }),
              joins);
    });
  }

  // Both steps in this block, in as many parts as the span needs. Those overlap by one round.
  static TFCAP_INLINE void run_in_shared(const FilterLayout &f, const Source &source) {
    const Band span = across(f).span();
    const int end = span.first + (down(f).span().count ? span.count : 0);
#pragma unroll 1
    for (int first = span.first;; first += Columns - 4) {
      const bool last = first + Columns >= end;
      down_to_shared(f, source, first, min(end - first, Columns));
      barrier();
      across_from_shared(f, first, last ? end : first + Columns - 4, first > span.first);
      barrier();
      if (last) return;
    }
  }

  // In device memory each plane has three columns more than the source, for the end of a round.
  static TFCAP_INLINE unsigned samples_between(const FilterLayout &f) {
    return ((f.source[0] + 6) & ~3) * step;
  }
  static TFCAP_INLINE float4 *between(const FilterLayout &f, int plane, int sample, int quad) {
    return static_cast<float4 *>(f.between) +
           ((plane * samples_between(f) + sample) * (f.tiles[1] * quads) + quad);
  }

  // A thread of the kernel that has the first step to itself. Neighbours take two quads of the same
  // samples, which lie together in memory.
  static TFCAP_INLINE void down_to_memory(const FilterLayout &f, const Source &source) {
    if (!f.between) return;
    const unsigned split = f.split[1], i = blockIdx.x * TFCAP_THREADS + threadIdx.x;
    const unsigned item = i / split, own = i & (split - 1), words = samples_between(f) / 4;
    const unsigned quad = 2 * blockIdx.y + item % 2,
                   plane = Source::planes > 1 ? item / 2 / words : 0;
    const unsigned sample = 4 * (item / 2 - plane * words);
    if (item / 2 >= words * Source::planes || quad >= f.tiles[1] * quads) return;
    const Table table(f, 1, quad / quads, quads);
    const Band band = table.band(quad % quads);
    const Square sums =
        combine_split<Combine>(band.count, split, own, [&](Rounds rounds) TFCAP_LAMBDA {
          return combine_down(f, source, table, quad % quads, band, rounds, plane, sample);
        });
#pragma unroll
    for (int l = 0; l < 4; l++)
      if (own == 0) *between(f, plane, sample + l, quad) = sums.lane(l);
  }

  static TFCAP_INLINE void across_from_memory(const FilterLayout &f) {
    const unsigned split = f.split[0], stride = step * f.tiles[1] * quads;
    share_out(groups * quads * channels * split, [&](unsigned i) TFCAP_LAMBDA {
      const Part own(i / split);
      const Band band = across(f).band(own.group);
      const float4 *start = between(f, Source::plane_of(own.channel),
                                    band.first * step + Source::offset_of(own.channel),
                                    blockIdx.y * quads + own.quad);
      const Square sums = combine_split<Combine>(
          band.count, split, i & (split - 1), [&](Rounds rounds) TFCAP_LAMBDA {
            return combine_band<Combine, Source::finite>(
                across(f), own.group, band, rounds, [&](unsigned tap, float4 *taps) TFCAP_LAMBDA {
#pragma unroll
                  for (int k = 0; k < 4; k++) taps[k] = start[(tap + k) * stride];
                });
          });
      if ((i & (split - 1)) == 0) own.put(sums, false);
    });
    barrier();
  }

  // A whole phase. The kernel has only the ways that the filter's values can lead to.
  template <bool InShared, bool InMemory>
  static TFCAP_INLINE void run(const FilterLayout &f, const Source &source) {
    if constexpr (InMemory)
      if (!InShared || f.between) return across_from_memory(f);
    if constexpr (InShared) run_in_shared(f, source);
  }

  // A patch of the result. `decode` makes a colour of the tile's values. If some pixels may have no
  // taps, those are zeros.
  template <bool MayBeEmpty, class At, class Decode>
  static TFCAP_INLINE Colors<At::count> read(const FilterLayout &f, At at, Decode decode) {
    Colors<At::count> colors = Tile::read(at);
    const int x = at.x - Tile::x(), y = at.y() - Tile::y();
    const int columns = MayBeEmpty ? across(f).band(x >> 2).covered >> (x & 3) : 15;
    const int rows = MayBeEmpty ? down(f).band(y >> 2).covered >> (y & 3) : 15;
#pragma unroll
    for (int i = 0; i < At::count; i++)
      colors[i] =
          columns >> i % At::width & rows >> i / At::width & 1 ? decode(colors[i]) : Color{};
    return colors;
  }
};

} // namespace tfcap
