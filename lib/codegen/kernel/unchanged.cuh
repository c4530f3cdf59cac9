// Where a gate is shut all over a block, the block copies its samples from the input to the output.
namespace tfcap {

// Calls `visit(C{}, byte, row)` for each run of `Size` bytes in the block's part of the plane that C is
// in. The work starts at thread `first`, so that it goes to other threads than the plane before did.
template <class F, class C, class Area, int SubX, int SubY, unsigned Size, class Visit>
TFCAP_INLINE void each_run_in_plane(const Surface &s, unsigned first, Visit visit) {
  constexpr unsigned bytes = F::grouped ? Area::width / 6 * 16 : Area::width / SubX * C::step;
  constexpr unsigned runs = (bytes + Size - 1) / Size, rows = Area::height / SubY;
  const unsigned own = threadIdx.x < first ? threadIdx.x + workers - first : threadIdx.x - first;
#pragma unroll(Size < 16 ? 2 : 4)
  for (unsigned done = 0; done < runs * rows; done += workers) {
    const unsigned i = done + own;
    const int at = blockIdx.x * bytes + i % runs * Size, y = blockIdx.y * rows + i / runs;
    if (i < runs * rows && at < s.row_bytes[C::plane] && y < subsampled(s.height, SubY))
      visit(C{}, at, y);
  }
}

template <class F, class Area, unsigned Size, class Visit>
TFCAP_INLINE void each_run(const Surface &s, Visit visit) {
  each_run_in_plane<F, typename F::C0, Area, 1, 1, Size>(s, 0, visit);
  if constexpr (F::second_plane)
    each_run_in_plane<F, typename F::C1, Area, F::sub_x, F::sub_y, Size>(s, workers / 2, visit);
  if constexpr (F::third_plane)
    each_run_in_plane<F, typename F::C2, Area, F::sub_x, F::sub_y, Size>(s, workers / 4 * 3, visit);
  if constexpr (F::fourth_plane)
    each_run_in_plane<F, typename F::C3, Area, 1, 1, Size>(s, 0, visit);
}

// The block needs these samples whatever its gate says, so they are prefetched while it works the
// gate out.
template <class F, class Area> TFCAP_INLINE void prefetch_area(const Surface &s) {
  each_run<F, Area, 32>(s, [&](auto component, int at, int y)
                               TFCAP_LAMBDA { prefetch(component.at(s, at, y)); });
}

// The two frames have the same format and size.
template <class F, class Area> TFCAP_INLINE void copy_area(const Surface &to, const Surface &from) {
  auto copy = [&](auto word) TFCAP_LAMBDA {
    typedef decltype(word) Word;
    each_run<F, Area, sizeof(Word)>(to, [&](auto component, int at, int y) TFCAP_LAMBDA {
      *reinterpret_cast<Word *>(component.at(to, at, y)) =
          *reinterpret_cast<const Word *>(component.at(from, at, y));
    });
  };
  const int sizes = to.alignment | from.alignment | to.row_bytes[0] | to.row_bytes[1];
  // A narrow block has only 8 bytes of a row of chroma in 4:1:1.
  if constexpr (Area::width / F::sub_x % 16 == 0 || F::sub_x < 4)
    if (sizes % 16 == 0) return copy(uint4{});
  sizes % 4 == 0 ? copy(0u) : copy((unsigned char)0);
}

} // namespace tfcap
