#pragma once

#include <tfcap/tfcap.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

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

// Prints a figure beside its target, and returns whether it is met.
inline bool report(const char *what, double figure, double at_least) {
  std::printf("%-52s %8.2f, target %g%s\n", what, figure, at_least,
              figure >= at_least ? "" : ": MISSED");
  return figure >= at_least;
}
