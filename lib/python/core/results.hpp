// Copies a frame's results into plain Python values, which _results.py reads.
#pragma once

#include "calls.hpp"

nb::tuple copy_results(const tfcap_results &results, size_t num_outputs);
