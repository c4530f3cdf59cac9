// A filter's weights as tables, which a kernel of their own works out whenever a value has changed.
//
// Four neighbouring columns or rows of the result are a group. Its band is the taps that any of them
// has, and each tap of the band has four weights. So a thread reads a tap once for all four.
namespace tfcap {

struct alignas(16) Band {
  int first, count;                 // There are weights up to the next multiple of 4.
  short common_first, common_count; // The taps that all four have, counted from `first`.
  int covered;                      // A bit for each of the four that has any taps.
};

// The table for one axis of one tile.
struct Table {
  float4 *data;
  int groups;
  int shift = 0; // Added to the table's taps to get the source's.

  TFCAP_INLINE Table(const FilterLayout &filter, int axis, int tile, int groups)
      : data(static_cast<float4 *>(filter.tables[axis]) +
             unsigned(tile * (1 + groups * (1 + filter.capacity[axis])))),
        groups(groups) {}

  // The table that a tile reads. Tiles that are alike read the first one's table, which then stays
  // in the cache.
  static TFCAP_INLINE Table of(const FilterLayout &filter, int axis, int tile, int groups) {
    const unsigned after = tile - filter.alike[axis].first;
    const int back = after < unsigned(filter.alike[axis].count) ? after : 0;
    Table table(filter, axis, tile - back, groups);
    table.shift = back * filter.alike[axis].step;
    return table;
  }

  // The band of all groups together. It starts at a multiple of 4, and is `covered` if every
  // group's band has fitted.
  TFCAP_INLINE Band &span() const { return *reinterpret_cast<Band *>(data); }
  TFCAP_INLINE Band &band(int group) const { return reinterpret_cast<Band *>(data)[1 + group]; }
  TFCAP_INLINE float4 *weights(int group) const { return data + 1 + groups + group; }
};

// The least and the greatest tap of one column or row.
struct Reach {
  int least, greatest;
};

TFCAP_INLINE Band band_of(const Reach *four) {
  Reach any = {1 << 30, -1}, all = {0, 1 << 14};
  int covered = 0;
  for (int k = 0; k < 4; k++) {
    covered |= (four[k].greatest >= 0) << k;
    any = {min(any.least, four[k].least), max(any.greatest, four[k].greatest)};
    all = {max(all.least, four[k].least), min(all.greatest, four[k].greatest)};
  }
  if (!covered) return {};
  return {any.least, any.greatest - any.least + 1, short(all.least - any.least),
          short(max(all.greatest - all.least + 1, 0)), covered};
}

// A block makes the table of one tile along one axis. The weights carry the factor `scale`. Bands
// start at multiples of `unit`, which is a power of two. Outside the picture the edge repeats, as
// far as the tile's margin goes.
template <class Area, class Factors>
TFCAP_INLINE void weigh(const FilterLayout &filter, int axis, const Frame &frame,
                        const Factors &factors, float scale, int unit) {
  TFCAP_SHARED Reach reaches[Area::width > Area::height ? Area::width : Area::height];
  if (int(blockIdx.x) >= filter.tiles[axis]) return;
  const int count = axis ? Area::height : Area::width, size = axis ? frame.height : frame.width;
  const int start =
      axis ? blockIdx.x * Area::down - Area::top : blockIdx.x * Area::across - Area::left;
  const int end = ((size + 3) & ~3) + (axis ? Area::bottom : Area::right);
  const Table table(filter, axis, blockIdx.x, count / 4);

  share_out(count, [&](int i) {
    Reach own = {1 << 30, -1};
    if (start + i < end)
      factors.each_tap(axis, clamp(start + i, 0, size - 1), 1, [&](int tap, float) {
        own = {min(own.least, tap), max(own.greatest, tap)};
      });
    reaches[i] = {own.least & -unit, own.greatest};
  });
  barrier();

  share_out(count, [&](int i) {
    const Band band = band_of(reaches + (i & ~3));
    const bool fits = band.count <= filter.capacity[axis];
    float *own = &table.weights(i / 4)->x + i % 4;
    if (i % 4 == 0) table.band(i / 4) = fits ? band : Band{};
    for (int tap = 0; fits && tap < round_up(band.count, 4); tap++) own[tap * count] = 0;
    if (fits && band.covered >> i % 4 & 1)
      factors.each_tap(axis, clamp(start + i, 0, size - 1), scale,
                       [&](int tap, float weight) { own[(tap - band.first) * count] += weight; });
  });

  if (threadIdx.x > 0) return;
  int first = 1 << 30, last = 0, fit = true;
  for (int i = 0; i < count; i += 4) {
    const Band band = band_of(reaches + i);
    if (band.count)
      first = min(first, band.first & ~3), last = max(last, band.first + round_up(band.count, 4));
    fit = fit && band.count <= filter.capacity[axis];
  }
  table.span() = last ? Band{first, last - first, 0, 0, fit} : Band{0, 0, 0, 0, fit};
}

} // namespace tfcap
