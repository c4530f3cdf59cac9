// Media and arrays, between Python's form and the library's.
#pragma once

#include "calls.hpp"

using Shape = std::vector<size_t>;
// The format or "", the width, the height, an array's shape, and the matrix, range, siting, transfer
// and primaries.
using Media = std::tuple<std::string, int, int, Shape, std::array<int, 5>>;

// The result points into `media`.
tfcap_media to_library(const Media &media);
Media from_library(const tfcap_media &media);
// Returns the rank.
int copy_shape(const Shape &shape, size_t out[TFCAP_MAX_RANK]);

void bind_media(nb::module_ &module);
