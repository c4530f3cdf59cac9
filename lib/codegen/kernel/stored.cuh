// A picture of floats in device memory, between two kernels.
namespace tfcap {

// Four floats a pixel. Stages that are whole kernels are promised this layout, and it is the
// quickest for reading single pixels.
struct Interleaved {
  template <class At> static TFCAP_INLINE Colors<At::count> read(const Picture &picture, At at) {
    Colors<At::count> colors;
#pragma unroll
    for (int i = 0; i < At::count; i++) {
      const Pixel each = pixel_of(at, i, picture.width, picture.height);
      colors[i] = picture.fetch(each.x, each.y());
    }
    return colors;
  }

  template <class At>
  static TFCAP_INLINE void write(const Picture &picture, At at, const Colors<At::count> &colors) {
#pragma unroll
    for (int i = 0; i < At::count; i++)
      picture.store(at.x + i % At::width, at.y() + i / At::width, colors[i]);
  }
};

// Stores only the channels in use. Each row of the picture holds one row of each channel, padded to
// whole patches.
template <class Used> struct Planar {
  static TFCAP_INLINE float *cell(const Picture &picture, int channel, int x, int y) {
    return picture.data +
           unsigned(Used::count * y * picture.pitch + channel * ((picture.width + 3) & ~3) + x);
  }

  template <class At> static TFCAP_INLINE Colors<At::count> read(const Picture &picture, At at) {
    if (At::count == 1 || at.x + At::width <= picture.width)
      return Used::template read<At>([&](int c, int j) {
        return cell(picture, c, at.x, j ? min(at.y() + j, picture.height - 1) : at.y());
      });
    Colors<At::count> colors;
#pragma unroll
    for (int i = 0; i < At::count; i++) {
      const Pixel each = pixel_of(at, i, picture.width, picture.height);
      colors[i] = Used::color([&](int c) { return *cell(picture, c, each.x, each.y()); });
    }
    return colors;
  }

  template <class At>
  static TFCAP_INLINE void write(const Picture &picture, At at, const Colors<At::count> &colors) {
#pragma unroll
    for (int j = 0; j < At::height; j++)
      if (j == 0 || at.y() + j < picture.height)
        Used::template write_row<At>(colors, j,
                                     [&](int c) { return cell(picture, c, at.x, at.y() + j); });
  }
};

// Writes a picture in one of those layouts, as the `put` of Patches or Strips.
template <class Layout> struct Store {
  const Picture &picture;

  template <class At> TFCAP_INLINE void operator()(At at, const Colors<At::count> &colors) const {
    Layout::write(picture, at, colors);
  }
};

} // namespace tfcap
