//!tfcap 1
//!stage clahe
//!about Raises local contrast. It equalizes the histogram of each tile, within a limit, and blends the
//!about curves of the four nearest tiles. On 8-bit grey it is within one code of OpenCV's createCLAHE,
//!about at any size. On colour it equalizes the luma of BT.709 and keeps the chroma. Deeper values are
//!about counted in 256 bins too, and the curves are interpolated between those. The two fields of
//!about interlaced video share their histograms, so single fields have to be deinterlaced first.
//!example clahe(3)
//!param float clip = 40 in [0, 256]  # The most that a bin may hold, in multiples of the mean; 0 for no limit. 2 to 4 suits most pictures.
//!param int tiles = 8 in [1, 64]  # How many tiles there are across.
//!param int rows = 0 in [0, 64]  # How many there are down; 0 for as many as across.
//!let int down = rows ? rows : tiles
//!let int padded = in.width % tiles != 0 || in.height % down != 0
//!let int tile_width = floor(in.width / tiles) + padded
//!let int tile_height = floor(in.height / down) + padded
//!let float per_column = 1 / tile_width
//!let float per_row = 1 / tile_height
//!totals uint32[down, tiles, 256] count
//!table uint16[down, tiles, 256] curve
//!opaque

// The luma, from 0 to 255. NaN gives 0.
__device__ float level_of(Color c) { return 255 * __saturatef(luma(c)); }

// The next place beyond `place` that shows the same pixel, if a row of `size` is mirrored again and
// again without repeating its ends.
__device__ int next_image(int place, int size) {
  return size == 1 ? place + 1 : 2 * (place / (size - 1) + 1) * (size - 1) - place;
}

// Where the tiles do not divide both sides, OpenCV mirrors the picture at its right and bottom to fill
// them. So a pixel near those edges counts more than once.
template <class Totals> __device__ void count(Color c, Totals &totals, Place at, const Params &p) {
  const unsigned bin = quantize(level_of(c), 255);
  const int right = p.tiles * p.tile_width, bottom = p.down * p.tile_height;
  const int last_x = 2 * at.width - 2 - right, last_y = 2 * at.height - 2 - bottom;
#pragma unroll 1
  for (int y = at.y; y < bottom; y = at.y <= last_y ? bottom : next_image(y, at.height))
#pragma unroll 1
    for (int x = at.x; x < right; x = at.x <= last_x ? right : next_image(x, at.width))
      totals.add(
          (int((y + 0.5f) * p.per_row) * p.tiles + int((x + 0.5f) * p.per_column)) * 256 + bin, 1);
}

// An entry's low byte is a tile's curve at one bin, and its high byte is the curve at the next bin,
// so one read gives both.
__device__ uint16_t curve(Array<uint32_t> counts, int index, const Params &p) {
  const int area = p.tile_width * p.tile_height, bin = index % 256, next = min(bin + 1, 255);
  const int limit = p.clip > 0 ? max(int(p.clip * (area / 256.0f)), 1) : area;
  const uint32_t *tile = counts.data() + (index - bin);
  int kept = 0, up_to_bin = 0;
#pragma unroll 16
  for (int i = 0; i < 256; i++) {
    kept += min(int(tile[i]), limit);
    if (i == bin) up_to_bin = kept;
  }
  // All bins get an equal share of what was cut off. The remainder goes to evenly spaced bins, one
  // count each.
  const int share = (area - kept) / 256, rest = (area - kept) % 256, spacing = 256 / max(rest, 1);
  auto value = [&](int last, int sum) {
    return quantize((sum + share * (last + 1) + min(last / spacing + 1, rest)) * (255.0f / area),
                    255);
  };
  const int up_to_next = up_to_bin + (next > bin ? min(int(tile[next]), limit) : 0);
  return value(bin, up_to_bin) | value(next, up_to_next) << 8;
}

// A GPU converts slowly, so the byte becomes the last digits of a large float.
__device__ float from_byte(unsigned byte) { return __uint_as_float(0x4b000000 | byte) - 0x1p23f; }

__device__ Color clahe(Color c, Array<uint16_t> curves, Place at, const Params &p) {
  using tfcap::Pair;
  const Pair across = Pair::around(at.x * p.per_column, p.tiles),
             down = Pair::around(at.y * p.per_row, p.down),
             level = Pair::around(level_of(c) + 0.5f, 256);
  auto in_tile = [&](int column, int row) {
    const unsigned both = curves[unsigned((row * p.tiles + column) * 256 + level.first)];
    return lerp(from_byte(both & 255), from_byte(both >> 8), level.share);
  };
  auto in_row = [&](int row) {
    return lerp(in_tile(across.first, row), in_tile(min(across.first + 1, p.tiles - 1), row),
                across.share);
  };
  const float equalized =
      lerp(in_row(down.first), in_row(min(down.first + 1, p.down - 1)), down.share);
  return with_alpha(c + (equalized * (1.0f / 255) - luma(c)), c);
}
