// The tuned way for two taps a side, which are too few to pay for a tile's barriers. A block works
// out the taps of its columns and rows once, and each pixel then reads its own four.
namespace tfcap {

// It is used as a Tile is.
template <int Op, int Width, int Height> struct Pairs {
  // A lone tap is there twice, because a weight of 0 would turn an infinity into NaN.
  struct alignas(16) Pair {
    int taps[2]; // Inside the picture.
    int count;
    float share; // The second's.
  } lines[Width + Height];

  static TFCAP_INLINE Pairs &shared() {
    TFCAP_SHARED Pairs one;
    return one;
  }

  template <class Taps> static TFCAP_INLINE Pair pair_of(const Taps &taps, int size) {
    const int count = max(taps.last - taps.first + 1, 0);
    float share = 0.5f;
    if (count == 2) {
      const float second = taps.weight(taps.last);
      share = second / (taps.weight(taps.first) + second);
    }
    return {{clamp(taps.first, 0, size - 1), clamp(taps.last, 0, size - 1)}, count, share};
  }

  template <class Taps, class In, class Params>
  TFCAP_INLINE void make(bool, const In &in, const Frame &frame, const Params &p) {
    if (!takes_part()) return;
    together([&](int lane, int warp) {
      const int line = warp * TFCAP_BLOCK_WIDTH + lane, axis = line >= Width;
      if (line >= Width + Height) return;
      const Place at = {
          frame, min(int(blockIdx.x) * Width + (axis ? 0 : line), frame.width - 1),
          min(int(blockIdx.y) * Height + (axis ? line - Width : 0), frame.height - 1)};
      const int size = axis ? in.height : in.width;
      lines[line] = pair_of(Taps(axis, size, at, p), size);
    });
  }

  template <class Taps, class In, class Params>
  TFCAP_INLINE Color filtered(const In &in, Place at, const Params &p) const {
    const Pair across = lines[unsigned(at.x) % Width],
               down = lines[Width + unsigned(at.y) % Height];
    if (across.count == 0 || down.count == 0) return {};
    if (across.count > 2 || down.count > 2) return tfcap::filtered<Taps>(in, at, p);
    const Color corner = in.fetch(across.taps[0], down.taps[0]);
    if (across.count + down.count == 2) return corner;
    auto blend = [](Color a, Color b, float share) { return a * (1 - share) + b * share; };
    return blend(blend(corner, in.fetch(across.taps[1], down.taps[0]), across.share),
                 blend(in.fetch(across.taps[0], down.taps[1]),
                       in.fetch(across.taps[1], down.taps[1]), across.share),
                 down.share);
  }
};

} // namespace tfcap
