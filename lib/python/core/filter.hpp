// A tfcap_filter, with its config and frames built from Python's tuples.
#pragma once

#include "calls.hpp"

void bind_filter(nb::module_ &module);
