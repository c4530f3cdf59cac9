//!tfcap 1
//!stage deinterlace
//!about Makes progressive frames from interlaced video. It keeps the rows of one field and works out
//!about the others, from that frame and the one before, so it adds no delay. Progressive frames pass.
//!example deinterlace(rate=frame)
//!kind sample
//!planes
//!param enum method = adaptive in [adaptive, bob] structural  # Adaptive leaves still parts exact; bob takes the mean of the rows above and below.
//!param enum rate = field in [field, frame] structural  # Field gives a frame for each field, at twice the rate; frame only for the first.
//!let int kept = 0
//!let int is_second = 0
//!let int has_next = 0
//!let int has_history = 0
//!deinterlaces
//!opaque

// The library sets the four parameters above for each launch. `kept` is 0 for the top field, 1 for
// the bottom one and -1 for a progressive picture. The other field of `now` came before the kept
// one if `is_second` is set, and comes after it if `has_next` is set.

// One channel of a column around a missing pixel. Each pair is the rows above and below.
struct Column {
  float near[2], far[2]; // The kept field, 1 and 3 rows away.
  float earlier[2];      // That field in the picture before, 1 row away.
  float last, next;      // The missing row in the fields before and after.
  float other[2][2];     // The mean of those two fields, 2 and 4 rows away.
};

__device__ float cubic(const Column &c) {
  return 0.5625f * (c.near[0] + c.near[1]) - 0.0625f * (c.far[0] + c.far[1]);
}

// The kept field gives the low frequencies, and the fields around it the high ones, as in Weston's
// filter. The result then stays as close to those fields as the picture has been still.
__device__ float adaptive(const Column &c, bool has_next) {
  const float woven = 0.5f * (c.last + c.next), above = c.near[0], below = c.near[1];
  const float motion =
      fmaxf(fabsf(c.earlier[0] - above) + fabsf(c.earlier[1] - below), fabsf(c.last - c.next));
  const float detail =
      3 * (2 * woven - c.other[0][0] - c.other[0][1]) - (2 * woven - c.other[1][0] - c.other[1][1]);
  // A comb is where the woven rows all lie to one side of their kept neighbours.
  const float up = c.other[0][0] - above, down = c.other[0][1] - below;
  const float comb = fmaxf(fminf(woven - fmaxf(above, below), fmaxf(up, down)),
                           fminf(fminf(above, below) - woven, -fminf(up, down)));
  const float limit = motion > 0 ? fmaxf(motion, comb) : 0;
  // One field's detail is less to be trusted than the mean of two.
  return clamp(cubic(c) + detail * (has_next ? 1 / 16.0f : 1 / 32.0f), woven - limit,
               woven + limit);
}

__device__ Color deinterlace(Input now, Input before, Place at, const Params &p) {
  if (p.kept < 0 || (at.y & 1) == p.kept || at.height < 2) return now.fetch(at.x, at.y);
  // Past an edge, the kept field repeats its nearest row. The other field is mirrored instead:
  // repeating could give the row that is being made, and a thin line would then look like a comb.
  auto row = [=](int distance) {
    const int first = distance % 2 ? p.kept : 1 - p.kept;
    const int last = at.height - 1 - ((at.height - 1 - first) & 1), y = at.y + distance;
    if (distance == 0) return y;
    if (distance % 2) return distance < 0 ? max(y, first) : min(y, last);
    if (distance < 0) return y >= 0 ? y : min(at.y - distance, last);
    return y <= last ? y : max(at.y - distance, first);
  };
  const Color above = now.fetch(at.x, row(-1)), below = now.fetch(at.x, row(1));
  if (Params::method == method_bob) return 0.5f * (above + below);

  Color far[2], earlier[2], last[5], next[5];
  for (int i = 0; i < 2; i++) {
    far[i] = now.fetch(at.x, row(6 * i - 3));
    earlier[i] = before.fetch(at.x, row(2 * i - 1));
  }
  for (int i = 0; i < 5; i++) {
    const int y = row(2 * i - 4);
    next[i] = last[i] = now.fetch(at.x, y);
    if (!p.is_second) last[i] = before.fetch(at.x, y);
    if (!p.has_next) next[i] = last[i];
  }
  auto channel = [&](float Color::*of) {
    auto mean = [&](int i) { return 0.5f * (last[i].*of + next[i].*of); };
    const Column c = {{above.*of, below.*of},
                      {far[0].*of, far[1].*of},
                      {earlier[0].*of, earlier[1].*of},
                      last[2].*of,
                      next[2].*of,
                      {{mean(1), mean(3)}, {mean(0), mean(4)}}};
    return p.has_history ? adaptive(c, p.has_next) : cubic(c);
  };
  return {channel(&Color::r), channel(&Color::g), channel(&Color::b), channel(&Color::a)};
}
