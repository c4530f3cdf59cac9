//!tfcap 1
//!stage tiles
//!about Cuts a picture into a batch of tiles that cover it, row by row. The last of each row and column
//!about ends at the picture's edge, so it may overlap its neighbour by more.
//!example tiles(64, 48, overlap=16) | grid(3)
//!kind separable
//!planes
//!linear
//!param int width in [1, 16384]  # Of a tile.
//!param int height in [1, 16384]  # Of a tile.
//!param int overlap = 0 in [0, 16383]  # Of neighbours, in pixels.
//!require overlap < width && overlap < height, 'the overlap has to be less than a tile'
//!require width <= in.width && height <= in.height, 'a tile is larger than the picture'
//!let int across = max(width - overlap, 1)
//!let int down = max(height - overlap, 1)
//!let int columns = max(ceil((in.width - overlap) / across), 1)
//!batch columns * max(ceil((in.height - overlap) / down), 1)
//!let int x = min(batch.item % columns * across, in.width - width)
//!let int y = min(floor(batch.item / columns) * down, in.height - height)
//!size width, height
//!moves [1, 0, -x, 0, 1, -y]
//!reach 0
//!opaque

struct Taps : tfcap::Shifted {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : Shifted(axis, at,
                axis ? 4 * at.row() + 4 / at.step_y * p.y : 4 * at.x + 4 / at.step_x * p.x) {}
};

__device__ Color tiles(Color c, Place, Params) { return c; }
