//!tfcap 1
//!stage tensor
//!about A tensor for a batch of one, which as the output is `other/tensors`. Floats are stored as
//!about they are, and uint8 as 255 times the value, rounded and clamped.
//!example scale(640, 640, fit=letterbox) | tensor(nchw, float16)
//!kind store
//!param enum layout = nchw in [nchw, nhwc]  # Channel by channel, or pixel by pixel.
//!param enum type = float32 in [uint8, float16, float32]  # Of its elements.
//!param enum order = rgb in [rgb, bgr, rgba, gray]  # Its channels; gray is the luma of BT.709.
//!let int channels = order == gray ? 1 : order == rgba ? 4 : 3
//!array type[1, layout == nchw ? channels : in.height, layout == nchw ? in.height : in.width, layout == nchw ? in.width : channels]

__device__ void tensor(Color c, void *out, Place at, Params p) {
  constexpr int channels = Params::order == order_gray ? 1 : Params::order == order_rgba ? 4 : 3;
  const float values[] = {p.order == order_gray  ? luma(c)
                          : p.order == order_bgr ? c.b
                                                 : c.r,
                          c.g, p.order == order_bgr ? c.r : c.b, c.a};
  const size_t pixel = size_t(at.y) * at.width + at.x, pixels = size_t(at.width) * at.height;
  if (channels == 4 && p.layout == layout_nhwc && p.type == type_float32) {
    static_cast<float4 *>(out)[pixel] = {c.r, c.g, c.b, c.a}; // One store fills whole sectors.
    return;
  }
#pragma unroll
  for (int k = 0; k < channels; k++) {
    size_t index = p.layout == layout_nchw ? k * pixels + pixel : pixel * channels + k;
    if (p.type == type_uint8)
      static_cast<unsigned char *>(out)[index] = quantize(255 * values[k], 255);
    if (p.type == type_float16)
      static_cast<unsigned short *>(out)[index] = tfcap::half_bits(values[k]);
    if (p.type == type_float32) static_cast<float *>(out)[index] = values[k];
  }
}
