#pragma once

#include <tfcap/tfcap.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#define CUDA(call)                                                        \
  do {                                                                    \
    if (cudaError_t error = (call)) {                                     \
      std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error)); \
      std::exit(2);                                                       \
    }                                                                     \
  } while (0)

inline void check(tfcap_status status) {
  if (status == TFCAP_OK) return;
  std::fprintf(stderr, "%s\n", tfcap_last_error());
  std::exit(2);
}

struct Samples {
  std::vector<double> microseconds;

  template <class Work> void time(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    microseconds.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
            .count());
  }

  double median() {
    std::sort(microseconds.begin(), microseconds.end());
    return microseconds[microseconds.size() / 2];
  }
};

// Calls a second of `work(i)`, which enqueues on any stream; the median of five batches.
template <class Work> double rate(int batch, Work work) {
  Samples samples;
  for (int round = 0; round < 5; round++)
    samples.time([&] {
      for (int i = 0; i < batch; i++) work(i);
      CUDA(cudaDeviceSynchronize());
    });
  return 1e6 * batch / samples.median();
}

// Frames of random bytes, too many to stay in the GPU's cache. They last until the program ends.
struct Frames {
  static constexpr size_t least_bytes = 128 << 20;
  size_t bytes, count;
  unsigned char *data;

  explicit Frames(size_t bytes, bool on_host = false)
      : bytes(bytes), count(least_bytes / bytes + 1) {
    std::vector<unsigned> noise(bytes / sizeof(unsigned) + 1);
    std::generate(noise.begin(), noise.end(), std::mt19937(1));
    CUDA(on_host ? cudaMallocHost(&data, bytes * count) : cudaMalloc(&data, bytes * count));
    for (size_t i = 0; i < count; i++)
      CUDA(cudaMemcpy((*this)[i], noise.data(), bytes, cudaMemcpyDefault));
  }

  unsigned char *operator[](size_t i) const { return data + i % count * bytes; }
};

// Prints a figure beside its target, and returns whether it is met.
inline bool report(const char *what, double figure, double at_least) {
  std::printf("%-52s %8.2f, target %g%s\n", what, figure, at_least,
              figure >= at_least ? "" : ": MISSED");
  return figure >= at_least;
}
