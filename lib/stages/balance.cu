//!tfcap 1
//!stage balance
//!about Adjusts BT.709 luma and chroma: Y becomes contrast (Y - 0.5) + 0.5 + brightness, and (Cb, Cr)
//!about is turned by `hue` and multiplied by saturation times contrast.
//!example balance(brightness=0.05, saturation=1.5, hue=60)
//!param float brightness = 0 in [-1, 1]  # Added to every channel.
//!param float contrast = 1 in [0, 16]  # About middle grey.
//!param float saturation = 1 in [0, 16]  # 0 is grey.
//!param float hue = 0 in [-360, 360]  # In degrees, from red towards green.
//!opaque

__device__ Color balance(Color c, Place, Params p) {
  float y = luma(c), cb = (c.b - y) * (1 / 1.8556f), cr = (c.r - y) * (1 / 1.5748f);
  float gain = p.saturation * p.contrast;
  float cosine, sine;
  sincospif(p.hue * (1.0f / 180), &sine, &cosine);
  cosine *= gain, sine *= gain;
  float blue = 1.8556f * (cosine * cb - sine * cr), red = 1.5748f * (sine * cb + cosine * cr);
  y = p.contrast * (y - 0.5f) + 0.5f + p.brightness;
  return {y + red, y - (0.2126f * red + 0.0722f * blue) * (1 / 0.7152f), y + blue, c.a};
}
