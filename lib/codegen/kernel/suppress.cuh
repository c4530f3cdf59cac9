// The second and third kernels of `detections`, which sort the candidates and thin them out.
//
// A candidate's rival is the best of the better candidates that would suppress it. A candidate without a
// rival is kept, and one whose rival is such a candidate is dropped. Many blocks look for rivals while they
// sort, so that few candidates are left open for the one block that has to decide in order.
namespace tfcap {

enum { NO_RIVAL = -1, UNKNOWN_RIVAL = -2 };

// Whether the better of the two would suppress the other. Each product is rounded by itself, so that the order of x and y cannot change the answer.
TFCAP_INLINE bool collide(const Decoding &a, const CandidateLayout &x, const CandidateLayout &y) {
  const float across = fminf(x.right, y.right) - fmaxf(x.left, y.left);
  const float down = fminf(x.bottom, y.bottom) - fmaxf(x.top, y.top);
  if ((across <= 0) | (down <= 0) | ((x.class_index != y.class_index) & !a.agnostic)) return false;
  const float both = __fmul_rn(across, down);
  const float areas =
      __fmul_rn(x.right - x.left, x.bottom - x.top) + __fmul_rn(y.right - y.left, y.bottom - y.top);
  return both / (areas - both) > a.iou;
}

// What `collide` needs of a candidate for each thread, in shared memory.
struct Shapes {
  float4 corners[block_threads];
  int classes[block_threads];

  TFCAP_INLINE void set(int i, const CandidateLayout &from) {
    corners[i] = {from.left, from.top, from.right, from.bottom}, classes[i] = from.class_index;
  }
  TFCAP_INLINE CandidateLayout operator[](int i) const {
    const float4 own = corners[i];
    return {own.x, own.y, own.z, own.w, 0, classes[i]};
  }
};

// Calls `work(i, first, step)` for each i below `count`. If there are threads to spare, each i gets `step`
// calls, with `first` counting up from 0, so that those can share a loop.
template <class Work> TFCAP_INLINE void share_out_loops(int count, Work work) {
  const unsigned step = max(block_threads / max(count, 1), 1);
  share_out(count * step, [&](unsigned i) { work(i % count, i / count, step); });
}

// Some of a list's candidates, which one block compares with the whole list.
struct Group {
  static constexpr int least = 8, most = 256;
  Shapes others;
  unsigned long long keys[block_threads]; // Of the others.
  int places[most];                       // How many candidates are better.
  unsigned long long rival_keys[most];    // The rival's score above its index in the list, or 0.

  TFCAP_INLINE void compare(const Decoding &a, const CandidateLayout *members, int size,
                            const CandidateLayout *list, int count, bool seeks_rivals) {
    share_out(size, [&](int i) { places[i] = 0, rival_keys[i] = 0; });
    for (int start = 0; start < count; start += block_threads) {
      const int length = min(count - start, int(block_threads));
      share_out(length, [&](int k) {
        const CandidateLayout other = list[start + k];
        others.set(k, other), keys[k] = key_of(other.score, other.id);
      });
      barrier();
      share_out_loops(size, [&](int i, int first, int step) {
        const CandidateLayout own = members[i];
        int better = 0;
        const unsigned long long key = key_of(own.score, own.id);
        unsigned long long rival_key = 0;
#pragma unroll 4
        for (int k = first; k < length; k += step) better += keys[k] > key;
#pragma unroll 2
        for (int k = first; seeks_rivals && k < length; k += step)
          if (keys[k] > key && collide(a, others[k], own))
            rival_key = max(rival_key, keys[k] >> 32 << 32 | (start + k));
        if (better > 0) atomicAdd(&places[i], better);
        if (rival_key > 0) atomicMax(&rival_keys[i], rival_key);
      });
      barrier();
    }
  }
};

// As many of the sorted candidates as a block has threads, while the block decides which to keep.
struct Round {
  enum Fate : unsigned char { OPEN, KEPT, DROPPED };
  static constexpr int most_settled = 64;
  Shapes own;
  Fate fates[block_threads];
  Selection open, chosen;
  unsigned long long victims[most_settled]; // A bit for each later open candidate that collides.
  int survivors;

  TFCAP_INLINE void load(const CandidateLayout *sorted, int count, const int *rivals) {
    share_out(count, [&](int i) {
      const CandidateLayout loaded = sorted[i];
      const int rival = loaded.rival;
      own.set(i, loaded);
      fates[i] = rival == NO_RIVAL                                     ? KEPT
                 : rival != UNKNOWN_RIVAL && rivals[rival] == NO_RIVAL ? DROPPED
                                                                       : OPEN;
    });
    barrier();
  }

  // Lists those of the first `count` candidates that have this fate, and gives their number.
  TFCAP_INLINE int list(Selection &out, Fate wanted, int count) {
    return out.choose(count, [&](int i) { return fates[i] == wanted; });
  }

  // Drops each candidate from open[from] to open[to - 1] that collides with one of `count` kept boxes.
  template <class Kept>
  TFCAP_INLINE void strike(const Decoding &a, int from, int to, int count, Kept kept) {
    share_out_loops(from < to ? count : 0, [&](int k, int first, int step) {
      const CandidateLayout box = kept(k);
#pragma unroll 2
      for (int i = from + first; i < to; i += step)
        if (collide(a, box, own[open[i]])) fates[open[i]] = DROPPED;
    });
    barrier();
  }

  // Decides among the first `count` open candidates. Lists the kept ones in `chosen`, and gives their number.
  TFCAP_INLINE int settle(const Decoding &a, int count) {
    share_out(8 * most_settled, [&](int byte) {
      const int i = byte % most_settled, first = byte / most_settled * 8;
      unsigned bits = 0;
      for (int k = max(first, i + 1); k < min(first + 8, count); k++)
        bits |= unsigned(collide(a, own[open[i]], own[open[k]])) << k % 8;
      reinterpret_cast<unsigned char *>(&victims[i])[first / 8] = bits;
    });
    barrier();
    // Each thread that has a candidate goes through the masks by itself.
    unsigned long long alive = ~0ULL >> (most_settled - count);
    if (threadIdx.x < most_settled) {
#pragma unroll
      for (int i = 0; i < most_settled; i++) alive &= ~(alive >> i & 1 ? victims[i] : 0);
    }
    share_out(count, [&](int i) {
      fates[open[i]] = alive >> i & 1 ? KEPT : DROPPED;
      if (alive >> i & 1) chosen.members[__popcll(alive & ((1ULL << i) - 1))] = open[i];
    });
    if (threadIdx.x == 0) survivors = __popcll(alive);
    barrier();
    return survivors;
  }

  // Appends the boxes that it keeps to the `num_kept` of earlier rounds, and gives the new number.
  TFCAP_INLINE int decide(const Decoding &a, const CandidateLayout *sorted, int count,
                          CandidateLayout *kept, int num_kept) {
    auto newly_kept = [&](int k) { return own[chosen[k]]; };
    int num_open = list(open, OPEN, count);
    strike(a, 0, num_open, num_kept, [&](int k) { return kept[k]; });
    strike(a, 0, num_open, list(chosen, KEPT, count), newly_kept);
    // Open candidates no longer matter once `max` better ones are kept.
    while ((num_open = list(open, OPEN, count)) > 0 &&
           num_kept + list(chosen, KEPT, open[0]) < a.most) {
      const int settled = min(num_open, int(most_settled));
      strike(a, settled, num_open, settle(a, settled), newly_kept);
    }
    const int added = min(list(chosen, KEPT, count), a.most - num_kept);
    share_out(added, [&](int k) { kept[num_kept + k] = sorted[chosen[k]]; });
    barrier();
    return num_kept + added;
  }
};

} // namespace tfcap

// A row of blocks for each list. A candidate's place is the number of those that are better.
__global__ void __launch_bounds__(tfcap::block_threads)
    tfcap_sort(const __grid_constant__ tfcap::Decoding a) {
  using namespace tfcap;
  if (!takes_part()) return;
  TFCAP_SHARED Group group;
  const int count = *counter_of(a, blockIdx.y), blocks = gridDim.x;
  const size_t base = first_candidate(a, blockIdx.y);
  const int most = clamp((count + blocks - 1) / blocks, Group::least, Group::most);
  // Rivals do not pay in a list far longer than `max`, because the last kernel stops early.
  const bool seeks_rivals = a.iou < 1 && count <= max(2048, 8 * a.most);
  for (int first = blockIdx.x * most; first < count; first += blocks * most) {
    const CandidateLayout *members = a.found + base + first;
    const int size = min(count - first, most);
    group.compare(a, members, size, a.found + base, count, seeks_rivals);
    share_out(size, [&](int i) {
      CandidateLayout own = members[i];
      own.rival = group.rival_keys[i] > 0      ? int(group.rival_keys[i])
                  : seeks_rivals || a.iou >= 1 ? int(NO_RIVAL)
                                               : int(UNKNOWN_RIVAL);
      a.rivals[base + first + i] = own.rival;
      a.sorted[base + group.places[i]] = own;
    });
  }
}

// One block for each list.
__global__ void __launch_bounds__(tfcap::block_threads)
    tfcap_suppress(const __grid_constant__ tfcap::Decoding a) {
  using namespace tfcap;
  if (!takes_part()) return;
  TFCAP_SHARED Round round;
  const int list = blockIdx.y, count = *counter_of(a, list);
  const size_t base = first_candidate(a, list);
  CandidateLayout *kept = a.found + base;
  int num_kept = 0;
  for (int first = 0; first < count && num_kept < a.most; first += block_threads) {
    const int length = min(count - first, int(block_threads));
    round.load(a.sorted + base + first, length, a.rivals + base);
    num_kept = round.decide(a, a.sorted + base + first, length, kept, num_kept);
  }
  share_out(num_kept, [&](int i) {
    const CandidateLayout own = kept[i];
    Rectangle box = {own.left, own.top, own.right, own.bottom};
    if (layout == YOLO) box = a.cut_to_source(box, list);
    rows_of(a, list)[i] = row_of(box, own.score, own.class_index, own.id, num_kept);
  });
}
