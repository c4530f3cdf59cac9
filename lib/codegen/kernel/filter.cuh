// A separable filter in two steps: down the columns, and then across the rows of that result.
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

// Four taps of four lanes.
struct Round {
  float4 taps[4];

  TFCAP_INLINE float4 operator[](int k) const { return taps[k]; }
};

// Which taps of a band a thread takes: rounds of four, which start at `first` and at every `step`
// after it, up to `end`.
struct Rounds {
  int first, end, step;
};

// Takes the first `Taps` of a round into the sums. `row` has the weights of the first tap.
template <int Taps, class Loaded, class Taking>
TFCAP_INLINE void take_round(Square &sums, const Loaded &taps, const float4 *row, int groups,
                             Taking taking) {
#pragma unroll
  for (int k = 0; k < Taps; k++) {
    const float4 weights = row[k * groups];
    sums.each(
        [&](float &sum, int j, int l) { sum = taking(sum, part(taps[k], l), part(weights, j)); });
  }
}

// `load(i)` gives four taps from the band's i-th on. Unless the taps are known to be `Finite`, a
// sum that is not finite is worked out again with care, because an infinite tap with a weight of 0
// would spoil its neighbours too.
template <class Combine, bool Finite, bool Halves, class Load>
TFCAP_INLINE Square combine_band(const Table &table, int group, Band band, Rounds rounds,
                                 Load load) {
  auto add = [](float sum, float tap, float weight) { return sum + tap * weight; };
  auto take_one = [](float sum, float tap, float weight) {
    return take<Combine>(sum, tap, weight);
  };
  // With `Halves`, the last round of a sum of codes may have only two taps.
  constexpr bool halves = Halves && Finite && Combine::weighs;
  const int end = halves ? min(rounds.end, band.count - 2) : rounds.end;
  Square sums;
#pragma unroll 1
  for (bool careful = !Combine::weighs;; careful = true) {
    float common[4] = {Combine::none(), Combine::none(), Combine::none(), Combine::none()};
    sums.each([](float &sum, int, int) { sum = Combine::none(); });
    const float4 *row = table.weights(group) + unsigned(rounds.first * table.groups);
    int i = rounds.first;
#pragma unroll 1
    for (; i < end; i += rounds.step, row += rounds.step * table.groups) {
      const auto taps = load(i);
      if (!Combine::weighs && i >= band.common_first &&
          i + 4 <= band.common_first + band.common_count) {
#pragma unroll
        for (int k = 0; k < 16; k++)
          common[k % 4] = Combine::join(common[k % 4], part(taps[k / 4], k % 4));
      } else if (careful) {
        take_round<4>(sums, taps, row, table.groups, take_one);
      } else {
        take_round<4>(sums, taps, row, table.groups, add);
      }
    }
    if (halves && i < rounds.end) take_round<2>(sums, load(i), row, table.groups, add);
    if (!Combine::weighs)
      sums.each([&](float &sum, int, int l) { sum = Combine::join(sum, common[l]); });
    if (Finite || careful) return sums;
    float all = 0;
    sums.each([&](float sum, int, int) { all += sum; });
    if (isfinite(all)) return sums;
  }
}

#ifdef __CUDA_ARCH__
// This is not inlined, because the compiler makes a lot of code for a shuffle in a part of a warp.
template <class Combine> __device__ __noinline__ float join_team(float own, unsigned split) {
  const unsigned team = ~0u >> (32 - split) << (threadIdx.x % 32 & -split);
#pragma unroll 1
  for (unsigned apart = split / 2; apart > 0; apart /= 2)
    own = Combine::join(own, __shfl_xor_sync(team, own, apart));
  return own;
}
#endif

// Shares a band among `split` neighbouring threads, of which this is number `own`. The first thread
// gets the whole result.
template <class Combine, class Work>
TFCAP_INLINE Square combine_split(int count, unsigned split, unsigned own, Work work) {
#ifdef __CUDA_ARCH__
  Square sums = work(Rounds{int(4 * own), count, int(4 * split)});
  if (split > 1 && count > 0)
    sums.each([&](float &sum, int, int) { sum = join_team<Combine>(sum, split); });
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

// The kernel that only goes down has this many working threads, and parts_of_sums has a Square for
// each.
constexpr int down_workers = workers > 1 ? TFCAP_MOST_THREADS : 1;
TFCAP_INLINE float4 *parts_of_sums() {
  TFCAP_SHARED float4 parts[4 * TFCAP_MOST_THREADS];
  return parts;
}

// What a filter reads is rows of samples, in one plane or in one for each channel. `Step` samples lead
// from a pixel to the next, and hexadecimal digit c of `Offsets` says which of them is channel c.
template <int Planes, int Step, unsigned Offsets> struct Rows {
  static constexpr int planes = Planes, step = Step;
  static constexpr int row_unit = 1; // A read has to start at a multiple of this many rows.
  static TFCAP_INLINE int plane_of(int channel) { return Planes > 1 ? channel : 0; }
  static TFCAP_INLINE int offset_of(int channel) { return Offsets >> 4 * channel & 15; }
};

// Rows in memory, whose samples have `Bytes` bytes: codes in the bits of `Mask`, or floats.
template <int Bytes, unsigned Mask, class Layout> struct StoredRows : Layout {
  static constexpr bool finite = Bytes < 4;
  static constexpr float down_scale = finite ? TINY_FIRST : 1;
  static constexpr float across_scale = finite ? TINY_SECOND / float(Mask & -Mask) : 1;
  static constexpr unsigned mask = Mask;
  const PlanesLayout &memory;

  TFCAP_INLINE StoredRows(const PlanesLayout &planes) : memory(planes) {}

  // The samples stay in their words until they are used, so that nothing waits for them before that.
  struct alignas(16) Words {
    unsigned words[4][Bytes];

    TFCAP_INLINE unsigned code(int k, int l) const {
      return words[k][l * Bytes / 4] >> l * Bytes % 4 * 8 & Mask;
    }

    TFCAP_INLINE float4 operator[](int k) const {
      auto lane = [&](int l) {
        const unsigned word = words[k][l * Bytes / 4];
        return Bytes == 1   ? Tiny::of_byte(word, l)
               : Bytes == 2 ? Tiny::of(code(k, l))
                            : __uint_as_float(word);
      };
      return {lane(0), lane(1), lane(2), lane(3)};
    }
  };

  // Reads four samples from number `sample` on, in four rows from `y` on. No tap lies past the
  // picture's ends, so the values there do not matter.
  TFCAP_INLINE Words read(const int *size, int plane, int sample, int y) const {
    const int bytes = size[0] * Layout::step * Bytes;
    const int first = min(sample * Bytes, (bytes - 1) & -4 * Bytes), room = bytes - first;
    Words out = {};
#pragma unroll
    for (int k = 0; k < 4; k++) {
      const unsigned row = k ? min(y + k, size[1] - 1) : y;
      const unsigned char *at =
          memory.plane[plane] + unsigned(first) + size_t(row) * memory.stride[plane];
      if constexpr (Bytes == 4) {
        *reinterpret_cast<uint4 *>(out.words[k]) = *reinterpret_cast<const uint4 *>(at);
      } else if constexpr (aligned) {
        load_run<4 * Bytes>(at, room, out.words[k]);
      } else {
#pragma unroll
        for (int i = 0; i < 4 * Bytes; i++)
          if (i == 0 || i < room) out.words[k][i / 4] |= unsigned(at[i]) << i % 4 * 8;
      }
    }
    return out;
  }
};

// Rows that are computed as they are read.
template <class Source, class Used, class Layout> struct ComputedRows : Layout {
  static constexpr bool finite = false;
  static constexpr float down_scale = 1, across_scale = 1;
  const Args &args;

  TFCAP_INLINE ComputedRows(const Args &a) : args(a) {}

  TFCAP_INLINE Round read(const int *size, int, int sample, int y) const {
    Round out;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      float four[4] = {};
#pragma unroll
      for (int i = 0; i < 4 / Layout::step; i++) {
        const Color c =
            Source::fetch(args, {min(int(unsigned(sample) / Layout::step) + i, size[0] - 1),
                                 min(y + k, size[1] - 1)});
#pragma unroll
        for (int l = 0; l < Used::count; l++) four[i * Layout::step + l] = Used::get(c, l);
      }
      out.taps[k] = {four[0], four[1], four[2], four[3]};
    }
    return out;
  }
};

// Fills `Tile`. Between the steps, `Columns` columns at a time lie in shared memory from `Offset`
// on; or else all of them lie in device memory, where another kernel has put them.
template <class Source, class Combine, class Tile, int Offset, int Columns> struct Filter {
  static constexpr unsigned groups = Tile::width / 4, quads = Tile::height / 4;
  static constexpr unsigned channels = Tile::channels::count, step = Source::step;

  static TFCAP_INLINE Table across(const FilterLayout &f) {
    return Table::of(f, 0, blockIdx.x, groups);
  }
  static TFCAP_INLINE Table down(const FilterLayout &f) {
    return Table::of(f, 1, blockIdx.y, quads);
  }
  static TFCAP_INLINE bool fits(const FilterLayout &f) {
    return across(f).span().covered && down(f).span().covered;
  }

  // The work of one block of the kernel that makes the tables.
  template <class Factors>
  static TFCAP_INLINE void make_table(const FilterLayout &f, const Frame &frame,
                                      const Factors &factors) {
    const int axis = blockIdx.y;
    weigh<Tile>(f, axis, frame, factors, axis ? Source::down_scale : Source::across_scale,
                axis ? Source::row_unit : 1);
  }

  static TFCAP_INLINE Square combine_down(const FilterLayout &f, const Source &source, Table table,
                                          int quad, Band band, Rounds rounds, int plane,
                                          int sample) {
    Square sums = combine_band<Combine, Source::finite, true>(
        table, quad, band, rounds, [&](int i) TFCAP_LAMBDA {
          return source.read(f.source, plane, sample, table.shift + band.first + i);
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
      float4 *to = reinterpret_cast<float4 *>(Tile::cell(channel, 4 * group, 4 * quad));
      if (joins)
        sums.each([&](float &sum, int j, int l) {
          sum = Combine::join(sum, reinterpret_cast<volatile float *>(to)[l * Tile::pitch + j]);
        });
#pragma unroll
      for (int l = 0; l < 4; l++) to[l * Tile::pitch / 4] = sums.lane(l);
    }
  };

  // The address of four rows of one sample. The gap after each fourth sample spreads a warp over
  // the memory banks.
  static TFCAP_INLINE float4 *in_shared(int plane, int sample, int quad) {
    constexpr int plane_size = Columns * step * quads + Columns * step / 4;
    return reinterpret_cast<float4 *>(shared_at(Offset)) +
           (plane * plane_size + sample * int(quads) + (sample >> 2) + quad);
  }

  static TFCAP_INLINE void down_to_shared(const FilterLayout &f, const Source &source, int first,
                                          int count) {
    constexpr unsigned words = Columns * step / 4;
    share_out(words * quads * Source::planes, [&](unsigned i) TFCAP_LAMBDA {
      const unsigned line = i / words, sample = 4 * (i % words);
      if (int(sample) >= count * int(step)) return;
      const int quad = line % quads, plane = Source::planes > 1 ? line / quads : 0;
      const Band band = down(f).band(quad);
      const Square sums = combine_down(f, source, down(f), quad, band, {0, band.count, 4}, plane,
                                       (across(f).shift + first) * step + sample);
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
      own.put(combine_band<Combine, Source::finite, true>(
                  across(f), own.group, band, rounds,
                  [&](unsigned tap) TFCAP_LAMBDA {
                    Round round;
#pragma unroll
                    for (int k = 0; k < 4; k++)
                      round.taps[k] = *reinterpret_cast<const float4 *>(
                          &columns[k]->x + tap * (4 * step * quads + step));
                    return round;
                  }),
              joins);
    });
  }

  // The first phase prefetches the start of the block's tables, because each later step would
  // otherwise wait for them. Tables that many tiles share are in the cache anyway.
  static TFCAP_INLINE void prefetch(const FilterLayout &f) {
    if (f.between || f.alike[0].count) return;
    auto ask_for = [](Table table, unsigned entries) {
      share_out(entries / 2, [&](unsigned i) { tfcap::prefetch(table.data + 2 * i); });
    };
    ask_for(across(f), min(groups * (f.capacity[0] - 3), 1024));
    ask_for(down(f), min(quads * (f.capacity[1] - 3), 256));
  }

  // How many columns the block's span has from column `first` on.
  static TFCAP_INLINE int columns_left(const FilterLayout &f, int first) {
    const Band span = across(f).span();
    return span.first + span.count - first;
  }

  // Runs both steps in this block, in as many parts as the span needs. The parts overlap by one
  // round.
  static TFCAP_INLINE void run_in_shared(const FilterLayout &f, const Source &source) {
    if (!down(f).span().count) return; // No pixel has taps, so none is read.
#pragma unroll 1
    for (int first = across(f).span().first;; first += Columns - 4) {
      down_to_shared(f, source, first, min(columns_left(f, first), Columns));
      barrier();
      const int left = columns_left(f, first);
      const bool last = left <= Columns;
      across_from_shared(f, first, first + (last ? left : Columns - 4),
                         first > across(f).span().first);
      barrier();
      if (columns_left(f, first) <= Columns) return; // Reading the span again saves a register.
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

  // The four samples of one plane that a thread takes down the columns.
  struct Word {
    unsigned plane, sample;

    TFCAP_INLINE Word(const FilterLayout &f, unsigned number)
        : plane(4 * number / samples_between(f)), sample(4 * number - plane * samples_between(f)) {}
  };

  // Sums the rounds `own`, `own + split` and so on, for one quad (four rows) of the whole picture.
  static TFCAP_INLINE Square part_down(const FilterLayout &f, const Source &source, Word word,
                                       unsigned quad, int own, int split) {
    const Table table = Table::of(f, 1, quad / quads, quads);
    const Band band = table.band(quad % quads);
    return combine_down(f, source, table, quad % quads, band, {4 * own, band.count, 4 * split},
                        Source::planes > 1 ? word.plane : 0, word.sample);
  }

  // Each thread makes whole sums. A block has several quads of the same samples, which lie together
  // in memory, and a warp has two of them.
  static TFCAP_INLINE void down_alone(const FilterLayout &f, const Source &source) {
    const Word word(f, blockIdx.x * 32 + threadIdx.x / 2 % 32);
    const unsigned quad = blockIdx.y * TFCAP_QUADS_A_BLOCK + threadIdx.x / 64 * 2 + threadIdx.x % 2;
    if (word.plane >= Source::planes || quad >= f.tiles[1] * quads) return;
    const Square sums = part_down(f, source, word, quad, 0, 1);
#pragma unroll
    for (int l = 0; l < 4; l++) *between(f, word.plane, word.sample + l, quad) = sums.lane(l);
  }

  // Where there are few long sums, each is shared among threads. Neighbours still read neighbouring
  // words, so the parts of a sum meet in shared memory.
  static TFCAP_INLINE void down_together(const FilterLayout &f, const Source &source) {
    const unsigned split = f.split[1], words = TFCAP_MOST_THREADS / split, quad = blockIdx.y;
    if (!takes_part() || quad >= f.tiles[1] * quads) return;
    share_out<down_workers>(TFCAP_MOST_THREADS, [&](unsigned i) TFCAP_LAMBDA {
      const Word word(f, blockIdx.x * words + (i & (words - 1)));
      if (word.plane >= Source::planes) return;
      const Square sums = part_down(f, source, word, quad, i / words, split);
#pragma unroll
      for (int l = 0; l < 4; l++) parts_of_sums()[4 * i + l] = sums.lane(l);
    });
    barrier();
    share_out<down_workers>(16 * words, [&](unsigned i) TFCAP_LAMBDA {
      const Word word(f, blockIdx.x * words + i / 16);
      if (word.plane >= Source::planes) return;
      float sum = Combine::none();
      for (unsigned own = 0; own < split; own++)
        sum = Combine::join(sum, (&parts_of_sums()->x)[16 * words * own + i]);
      (&between(f, word.plane, word.sample + i / 4 % 4, quad)->x)[i % 4] = sum;
    });
  }

  // The work of one thread in the kernel that runs only the first step. That kernel's grid suits
  // the largest filter.
  static TFCAP_INLINE void down_to_memory(const FilterLayout &f, const Source &source) {
    if (f.between) f.split[1] > 1 ? down_together(f, source) : down_alone(f, source);
  }

  static TFCAP_INLINE void across_from_memory(const FilterLayout &f) {
    const unsigned split = f.split[0], stride = step * f.tiles[1] * quads;
    share_out(groups * quads * channels * split, [&](unsigned i) TFCAP_LAMBDA {
      const Part own(i / split);
      const Band band = across(f).band(own.group);
      const float4 *start =
          between(f, Source::plane_of(own.channel),
                  (across(f).shift + band.first) * step + Source::offset_of(own.channel),
                  blockIdx.y * quads + own.quad);
      const Square sums = combine_split<Combine>(
          band.count, split, i & (split - 1), [&](Rounds rounds) TFCAP_LAMBDA {
            return combine_band<Combine, Source::finite, false>(
                across(f), own.group, band, rounds, [&](unsigned tap) TFCAP_LAMBDA {
                  Round round;
#pragma unroll
                  for (int k = 0; k < 4; k++) round.taps[k] = start[(tap + k) * stride];
                  return round;
                });
          });
      if ((i & (split - 1)) == 0) own.put(sums, false);
    });
    barrier();
  }

  // Runs the filter's whole phase. The kernel has code only for the ways that the filter's values
  // can lead to.
  template <bool InShared, bool InMemory>
  static TFCAP_INLINE void run(const FilterLayout &f, const Source &source) {
    if constexpr (InMemory)
      if (!InShared || f.between) return across_from_memory(f);
    if constexpr (InShared) run_in_shared(f, source);
  }

  // Reads a patch of the result. `decode` makes a colour of the tile's values. With `MayBeEmpty`,
  // pixels without taps become zeros.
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
