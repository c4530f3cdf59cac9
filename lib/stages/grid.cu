//!tfcap 1
//!stage grid
//!about Lays the items of a batch out row by row, as one picture. They need one size, so scale them
//!about first. A single picture counts as a batch of one.
//!example tiles(40, 30) | grid(5, fill=0x203050)
//!kind grid
//!param int columns = 0 in [0, 1024] structural  # 0 takes the fewest that need no more rows than columns.
//!param color fill = 0x000000  # Of the cells whose item is missing, and of those past the last item.

// This is called only for the cells that have no item.
__device__ Color grid(Place, const Params &p) { return p.fill; }
