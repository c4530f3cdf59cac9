//!tfcap 1
//!stage histogram
//!about Counts the pixels in equal bins from `low` to `high`, as uint32[bins]. What lies outside counts
//!about for the nearer end, and NaN for the first bin. A value within a float's rounding of an edge may
//!about fall on either side: to count 16-bit codes one by one, put the edges between them.
//!example histogram(64) | report@exposure; in
//!kind reduce
//!param int bins = 256 in [1, 65536]  # How many.
//!param enum channel = luma in [luma, r, g, b, a]  # What is counted; luma is that of BT.709.
//!param float low = 0  # Where the first bin starts.
//!param float high = 1  # Where the last one ends.
//!require low < high, 'low must be below high'
//!array uint32[bins]

__device__ void histogram(Color c, Totals &totals, Place, Params p) {
  // The luma of grey is that grey, whatever the rounding of the weights.
  const float value = p.channel == channel_g                                 ? c.g
                      : p.channel == channel_b                               ? c.b
                      : p.channel == channel_a                               ? c.a
                      : p.channel == channel_r || (c.r == c.g && c.g == c.b) ? c.r
                                                                             : luma(c);
  totals.add(int(clamp((value - p.low) / (p.high - p.low) * p.bins, 0.0f, p.bins - 1.0f)), 1);
}
