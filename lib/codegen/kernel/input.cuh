// How a sampling stage reads its inputs. The generator gives each a source, which computes any pixel:
//   static Color fetch(const Args &, Pixel)
//   static Color blend(const Args &, Pair across, Pair down)
namespace tfcap {

// A source that blends by fetching each pixel. A `Quick` source fetches all four at once.
template <class Self, bool Quick> struct Fetching {
  static TFCAP_INLINE Color blend(const Args &a, Pair across, Pair down) {
    auto fetch = [&](int x, int y) TFCAP_LAMBDA { return Self::fetch(a, {x, y}); };
    if constexpr (!Quick) return tfcap::blend(across, down, fetch);
    auto mix = [](Color x, Color y, float share) {
      return share != 0 ? x * (1 - share) + y * share : x;
    };
    const int x = across.first, y = down.first;
    const int right = x + (across.share != 0), below = y + (down.share != 0);
    return mix(mix(fetch(x, y), fetch(right, y), across.share),
               mix(fetch(x, below), fetch(right, below), across.share), down.share);
  }
};

// The source of an input that is only ever read from its tile.
struct Unused {
  static TFCAP_INLINE Color fetch(const Args &, Pixel) { return {}; }
};

// What all reads of one input share. `own` is the pixel that the stage is making.
struct Reader {
  int width, height;
  const Args &args;
  Pixel own;
  int which; // The index among the stage's inputs. It is constant once the stage is inlined.

  TFCAP_INLINE Pixel inside(int x, int y) const {
    return {clamp(x, 0, width - 1), clamp(y, 0, height - 1)};
  }
};

// Computes each pixel that is read.
template <class Source> struct Direct {
  static TFCAP_INLINE Color read(const Reader &in, int x, int y, bool clamps) {
    return Source::fetch(in.args, clamps ? in.inside(x, y) : Pixel{x, y});
  }

  static TFCAP_INLINE Color blend(const Reader &in, Pair across, Pair down) {
    return Source::blend(in.args, across, down);
  }
};

// One copy of a source's code, for reads that are rare.
template <class Source> __device__ __noinline__ Color fetch_rarely(const Args &a, Pixel at) {
  return Source::fetch(a, {at.x, at.y()});
}

// Reads the pixels up to `Halo` away from a tile. A `Checked` window computes any that are further
// away; the check costs nothing where the compiler knows the distance.
template <class Source, class Tile, int Halo, bool Checked> struct Window {
  static TFCAP_INLINE Color read(const Reader &in, int x, int y, bool) {
    const int dx = x - in.own.x, dy = y - in.own.y();
    const bool near = unsigned(dx) + Halo <= 2 * Halo && unsigned(dy) + Halo <= 2 * Halo;
    if (in.own.tiled && (near || !Checked)) return Tile::read(in.own, dx, dy)[0];
    return fetch_rarely<Source>(in.args, in.inside(x, y));
  }

  static TFCAP_INLINE Color blend(const Reader &in, Pair across, Pair down) {
    return tfcap::blend(across, down, [&](int x, int y) { return read(in, x, y, false); });
  }
};

// What stages know as Input. `Routes` has a Direct or a Window for each input.
template <class... Routes> struct Input : Reader {
  // The pixel at (x, y), or the nearest one if that is outside the picture.
  TFCAP_INLINE Color operator()(int x, int y) const { return read(x, y, true); }
  TFCAP_INLINE Color fetch(int x, int y) const { return read(x, y, false); }

  // Bilinear, with pixel centres at half integers.
  TFCAP_INLINE Color at(float x, float y) const {
    const Pair across = Pair::around(x, width), down = Pair::around(y, height);
    if (across.share == 0 && down.share == 0) return fetch(across.first, down.first);
    return blend(across, down);
  }

  // Like `at`, for places that are rarely on a pixel's centre. It has no branch, so reads need not
  // wait for each other.
  TFCAP_INLINE Color between(float x, float y) const {
    return blend(Pair::around(x, width), Pair::around(y, height));
  }

  TFCAP_INLINE Color read(int x, int y, bool clamps) const {
    Color c = {};
    int index = 0;
    ((which == index++ ? void(c = Routes::read(*this, x, y, clamps)) : void()), ...);
    return c;
  }

  TFCAP_INLINE Color blend(Pair across, Pair down) const {
    Color c = {};
    int index = 0;
    ((which == index++ ? void(c = Routes::blend(*this, across, down)) : void()), ...);
    return c;
  }
};

} // namespace tfcap
