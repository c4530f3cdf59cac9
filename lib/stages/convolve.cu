//!tfcap 1
//!stage convolve
//!about The weighted sum of the pixels around each one, plus an offset, for r, g and b. The weights
//!about lie on the picture as they are written, unflipped, as in OpenCV's filter2D.
//!example convolve([[-2, -1, 0], [-1, 0, 1], [0, 1, 2]], offset=0.5)
//!kind sample
//!param float[] weights  # Row by row, with an odd number of rows and of columns.
//!param int columns = 0 in [0, 1024]  # For a flat list that is not a square.
//!param float offset = 0  # Added to the sum.
//!let int across = columns ? columns : weights.columns ? weights.columns : sqrt(weights.count) structural
//!let int down = weights.count / across structural
//!require across * down == weights.count && (columns || weights.columns || across == down), 'the weights do not fill their rows, so give columns'
//!require across % 2 && down % 2, 'the weights need an odd number of rows and of columns'
//!reach floor(across / 2), floor(down / 2)
//!opaque

__device__ Color convolve(Input in, Place at, const Params &p) {
  Color sum = {};
  // Whole rows are unrolled as far as the code stays short.
  constexpr int rows_at_once = Params::weights_count <= 81 ? Params::down : 1 + 7 / Params::across;
  constexpr int columns_at_once = Params::across <= 33 ? Params::across : 8;
#pragma unroll rows_at_once
  for (int j = 0; j < p.down; j++)
#pragma unroll columns_at_once
    for (int i = 0; i < p.across; i++)
      sum += in(at.x + i - p.across / 2, at.y + j - p.down / 2) * p.weights[j * p.across + i];
  return with_alpha(sum + p.offset, in(at.x, at.y));
}
