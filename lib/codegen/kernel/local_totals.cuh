// Totals that are too many for shared memory, but of which each block adds to only a few stretches.
namespace tfcap {

// A block gives each line of totals a place in shared memory when it first adds to it. A line that
// finds no free place is added to in device memory.
template <class T> struct LocalTotals {
  static constexpr unsigned line = 256, places = 16384 / (line * sizeof(T) + sizeof(int));
  static constexpr int unused = -1;
  T *whole, *held;
  int *lines; // The line in each place.

  // Nothing checks the index.
  TFCAP_INLINE void add(unsigned index, T amount) {
    const int own = index / line;
    unsigned place = unsigned(own) % places;
#pragma unroll 1
    for (unsigned tried = 0; tried < places; tried++) {
      int found = static_cast<volatile int *>(lines)[place];
      if (found == unused) found = atomicCAS(lines + place, unused, own);
      if (found == own || found == unused) {
        atomicAdd(held + place * line + index % line, amount);
        return;
      }
      place = place + 1 == places ? 0 : place + 1;
    }
    atomicAdd(whole + index, amount);
  }

  // All threads of the block have to call the constructor and `finish`.
  TFCAP_INLINE LocalTotals(void *array, const Frame &) : whole(static_cast<T *>(array)) {
    TFCAP_SHARED T totals[places * line];
    TFCAP_SHARED int owners[places];
    held = totals, lines = owners;
    share_out(places * line, [&](unsigned i) { held[i] = 0; });
    share_out(places, [&](unsigned i) { lines[i] = unused; });
    barrier();
  }

  TFCAP_INLINE void finish(void *) {
    barrier();
    share_out(places * line, [&](unsigned i) {
      if (held[i] != 0) atomicAdd(whole + lines[i / line] * line + i % line, held[i]);
    });
  }
};

} // namespace tfcap
