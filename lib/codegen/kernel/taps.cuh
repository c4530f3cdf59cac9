// The taps of a separable filter, and the plain way to apply them: one pixel at a time.
namespace tfcap {

// How a filter combines its taps. `join` takes two results over different taps.
struct Mean {
  static constexpr bool weighs = true;
  static TFCAP_INLINE float none() { return 0; }
  static TFCAP_INLINE float join(float x, float y) { return x + y; }
};
template <bool Greatest> struct Extreme {
  static constexpr bool weighs = false;
  static TFCAP_INLINE float none() { return __int_as_float(0x7fffffff); } // Any number beats NaN.
  static TFCAP_INLINE float join(float x, float y) { return Greatest ? fmaxf(x, y) : fminf(x, y); }
};

// All taps count for an extreme, so its stage need not weigh them.
template <class Taps> struct Unweighted : Taps {
  using Taps::Taps;
  TFCAP_INLINE float weight(int) const { return 1; }
};

// A tap without a weight is left out, as it may be infinite.
template <class Combine> TFCAP_INLINE float take(float so_far, float tap, float weight) {
  return weight != 0 ? Combine::join(so_far, Combine::weighs ? tap * weight : tap) : so_far;
}

// The taps that move chroma from one grid to another. Going to a finer grid interpolates; going to a
// coarser one averages the width of one of its samples around that sample.
struct Regrid {
  int first, last;
  float fraction;
  int inner; // The taps after the first that an average covers whole.

  TFCAP_INLINE Regrid(int axis, int, Place at, const GridsLayout &grids) {
    const int to = grids.to_sub[axis], from = grids.from_sub[axis];
    inner = to > 2 * from ? 3 : to > from;
    const float place =
        (float((axis ? at.y : at.x) * to) + grids.to_site[axis] - grids.from_site[axis]) /
            float(from) -
        0.5f * float(inner);
    first = int(floorf(place));
    fraction = place - floorf(place);
    last = first + inner + (fraction > 0);
  }

  TFCAP_INLINE float weight(int tap) const {
    return tap == first ? 1 - fraction : tap <= first + inner ? 1 : fraction;
  }
};

// One set of taps, from an input of `width` x `height` to a result that `place` is in.
template <class Taps, class Params> struct Factor {
  Place place;
  int width, height;
  const Params &params;

  TFCAP_INLINE Taps taps(int axis, int index) const {
    Place at = place;
    at.x = axis ? 0 : index, at.y = axis ? index : 0;
    return Taps(axis, axis ? height : width, at, params);
  }

  // Calls `visit(tap, weight)` for the taps of one column or row of the result. They are inside the
  // input, and if they are `Scaled`, their weights sum to `share`.
  template <bool Scaled = true, class Visit>
  TFCAP_INLINE void each_tap(int axis, int index, float share, Visit visit) const {
    const Taps own = taps(axis, index);
    float total = !Scaled,
          lost = 0; // Thousands of weights would gather too much rounding otherwise.
#pragma unroll 1
    for (int tap = own.first; Scaled && tap <= own.last; tap++) {
      const float added = own.weight(tap) - lost, sum = total + added;
      lost = (sum - total) - added, total = sum;
    }
#pragma unroll 1
    for (int tap = own.first; tap <= own.last; tap++)
      visit(clamp(tap, 0, (axis ? height : width) - 1), own.weight(tap) / total * share);
  }
};

// Two filters in a row are one, whose weights are the products of theirs.
template <class Earlier, class Later> struct Product {
  Earlier earlier;
  Later later;

  template <bool Scaled = true, class Visit>
  TFCAP_INLINE void each_tap(int axis, int index, float share, Visit visit) const {
    later.template each_tap<Scaled>(axis, index, share, [&](int tap, float weight) {
#ifdef __CUDA_ARCH__
      // The compiler would take minutes to relate the bounds of many nested loops, so the tap is hidden.
      asm("" : "+r"(tap));
#endif
      earlier.each_tap(axis, tap, weight, visit);
    });
  }
};

template <class Earlier, class Later>
TFCAP_INLINE Product<Earlier, Later> then(const Earlier &earlier, const Later &later) {
  return {earlier, later};
}

// One pixel of the result, or zeros if it has no taps.
template <class Combine, class Source, class Factors>
TFCAP_INLINE Color filter_pixel(const Args &a, const Factors &factors, Pixel at) {
  auto take_all = [](Color so_far, Color c, float weight) {
    return Color{take<Combine>(so_far.r, c.r, weight), take<Combine>(so_far.g, c.g, weight),
                 take<Combine>(so_far.b, c.b, weight), take<Combine>(so_far.a, c.a, weight)};
  };
  const Color none = Color{} + Combine::none();
  Color all = none;
  bool any = false;
  factors.each_tap(1, at.y(), 1, [&](int y, float down) {
    Color row = none;
    factors.each_tap(0, at.x, 1, [&](int x, float across) {
      row = take_all(row, Source::fetch(a, {x, y}), across), any = true;
    });
    all = take_all(all, row, down);
  });
  return any ? all : Color{};
}

} // namespace tfcap
