//!tfcap 1
//!stage scale
//!about Resizes. With antialias it equals Pillow's resize on floats, borders included; without,
//!about OpenCV's resize (INTER_NEAREST_EXACT, INTER_LINEAR, INTER_CUBIC, INTER_LANCZOS4). A side
//!about left at 0 keeps the picture's shape. With both at 0, the size is what the output asks for.
//!about Pixels that are not square get an aspect that keeps the shape on screen; `letterbox` and
//!about `cover` make them square, or with both sides at 0 as the output asks.
//!about Where `nearest` falls exactly between two pixels, it takes the later one.
//!example scale(90, 90, fit=letterbox, fill=0x727272)
//!kind separable
//!planes
//!param int width = 0 in [0, 16384]  # Of the result.
//!param int height = 0 in [0, 16384]  # Of the result.
//!param enum method = bilinear in [nearest, bilinear, bicubic, lanczos] structural  # The filter.
//!param bool antialias = true structural  # Widens the filter when the picture shrinks.
//!param enum fit = stretch in [stretch, letterbox, cover]  # Letterbox keeps the shape and adds bars; cover keeps it and cuts.
//!param color fill = 0x000000  # Of the bars.
//!param int multiple = 1 in [1, 1024]  # Rounds each side to the nearest multiple of this, unless the output asks for it.
//!param bool weigh_alpha = true  # Each colour counts by its alpha, so that transparent pixels leave no fringe.
//!let float asked_aspect = fit == stretch ? (!width != !height && in.aspect != 1 ? wanted.aspect : 0) : width || height ? 0 : wanted.aspect
//!let float aspect = asked_aspect ? asked_aspect : fit != stretch
//!let float shown_width = aspect ? in.width * in.aspect / aspect : in.width
//!let int unit = multiple > 1 ? multiple : wanted.multiple
//!let int asked_width = !width && !height ? wanted.width : width && multiple > 1 ? max(round(width / unit), 1) * unit : width
//!let int asked_height = !width && !height ? wanted.height : height && multiple > 1 ? max(round(height / unit), 1) * unit : height
//!let int full_width = asked_width ? asked_width : max(round((asked_height ? shown_width * asked_height / in.height : shown_width) / unit), 1) * unit
//!let int full_height = asked_height ? asked_height : max(round((asked_width ? in.height * asked_width / shown_width : in.height) / unit), 1) * unit
//!let float zoom = fit == cover ? max(full_width / shown_width, full_height / in.height) : min(full_width / shown_width, full_height / in.height)
//!let int inner_width = fit == stretch ? full_width : max(round(shown_width * zoom), 1)
//!let int inner_height = fit == stretch ? full_height : max(round(in.height * zoom), 1)
//!let int left = (full_width - inner_width) / 2
//!let int top = (full_height - inner_height) / 2
//!let int source_width = in.width
//!let int source_height = in.height
//!let int widens = antialias && method != nearest
//!let int lobes = method == lanczos ? 4 - antialias : method == bicubic ? 2 : 1
//!size full_width, full_height
//!gives aspect = aspect
//!moves [inner_width / in.width, 0, left, 0, inner_height / in.height, top]
//!reach lobes * (widens ? max(in.width / inner_width, 1) : 1), lobes * (widens ? max(in.height / inner_height, 1) : 1)
//!linear inner_width >= full_width && inner_height >= full_height
//!skip inner_width == in.width && inner_height == in.height
//!weigh_alpha weigh_alpha && method != nearest

constexpr bool antialias = Params::antialias;
constexpr float reach = Params::method == method_bilinear  ? 1
                        : Params::method == method_bicubic ? 2
                        : antialias                        ? 3
                                                           : 4;

__device__ float filter(float x) {
  x = fabsf(x);
  if (Params::method == method_bilinear) return fmaxf(1 - x, 0.0f);
  if (x >= reach) return 0;
  if (Params::method == method_lanczos)
    return x < 1e-4f ? 1 : reach * sinpif(x) * sinpif(x / reach) / (9.8696044f * x * x);
  const float a = antialias ? -0.5f : -0.75f;
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * a;
}

// Where a pixel lies in the scaled picture, along one axis. In a subsampled plane, that picture
// covers each sample that it touches. At a height such as 486, the bottom field has an extra row
// of chroma. That row counts as part of a bar only if the row above it does.
struct Position {
  int index, count;
  bool is_inside;

  __device__ Position(int axis, Place at, const Params &p) {
    int start = axis ? p.top : p.left, length = axis ? p.inner_height : p.inner_width;
    int halved = (axis ? at.step_y : at.step_x) / 2, begin = start >> halved;
    index = (axis ? at.row() : at.x) - begin;
    count = ((start + length + halved) >> halved) - begin;
    is_inside = index >= 0 && (axis ? min(index, at.rows - 1 - begin) : index) < count;
  }
};

// The source pixel under a pixel's centre, and the taps around that.
struct Taps {
  int first, last, center;
  float offset, narrowing;

  __device__ Taps(int axis, int size, Place at, const Params &p) {
    const Position position(axis, at, p);
    int halved = (axis ? at.step_y : at.step_x) / 2;
    int source = ((axis ? p.source_height : p.source_width) + halved) >> halved;
    int fields = axis ? at.fields : 1, field = axis ? at.field : 0;

    // The centre lies at above / below - 1 in the source's field. Integers keep that exact at any
    // size.
    long long count = position.count, below = 2 * count * fields;
    long long above =
        (2LL * position.index + 1) * source + count * (fields - 1 - 2 * field) + below;
    long long whole = (above | below) >> 32 ? above / below : unsigned(above) / unsigned(below);
    center = int(whole) - 1;
    offset = float(int(above - whole * below)) / float(int(below)) - 0.5f;
    float widening = antialias ? fmaxf(float(source) / float(position.count), 1.0f) : 1;
    narrowing = 1 / widening;
    first = center + int(floorf(offset - reach * widening)) + 1;
    last = center + int(ceilf(offset + reach * widening)) - 1;
    if (antialias) first = max(first, 0), last = min(last, size - 1);
    // A field may end before the centre. The filter's remaining weights may then sum to 0, so the
    // nearest pixel is taken.
    if (Params::method == method_nearest || (antialias && (center < 0 || center >= size)))
      first = last = center, offset = 0;
    if (!position.is_inside) last = first - 1;
  }

  __device__ float weight(int tap) const {
    return Params::method == method_nearest ? 1
                                            : filter((float(tap - center) - offset) * narrowing);
  }
};

__device__ Color scale(Color c, Place at, const Params &p) {
  return Position(0, at, p).is_inside && Position(1, at, p).is_inside ? c : p.fill;
}
