#include "media.hpp"

#include <nanobind/ndarray.h>

int copy_shape(const Shape &shape, size_t out[TFCAP_MAX_RANK]) {
  if (shape.size() > TFCAP_MAX_RANK)
    fail({TFCAP_ERROR_LIMIT,
          "an array has at most " + std::to_string(TFCAP_MAX_RANK) + " dimensions"});
  std::copy(shape.begin(), shape.end(), out);
  return static_cast<int>(shape.size());
}

tfcap_media to_library(const Media &media) {
  const auto &[format, width, height, shape, colors] = media;
  tfcap_media out = {sizeof out, format.empty() ? nullptr : format.c_str(), width, height};
  out.rank = copy_shape(shape, out.shape);
  out.matrix = static_cast<tfcap_color_matrix>(colors[0]);
  out.range = static_cast<tfcap_color_range>(colors[1]);
  out.siting = static_cast<tfcap_siting>(colors[2]);
  out.transfer = static_cast<tfcap_transfer>(colors[3]);
  out.primaries = static_cast<tfcap_primaries>(colors[4]);
  return out;
}

Media from_library(const tfcap_media &media) {
  return {media.format,
          media.width,
          media.height,
          Shape(media.shape, media.shape + media.rank),
          {media.matrix, media.range, media.siting, media.transfer, media.primaries}};
}

namespace {

using Imported = nb::ndarray<nb::ro>;

// The rows of each plane, and the bytes of a row.
std::vector<std::tuple<size_t, size_t>> plane_sizes(const std::string &format, int width,
                                                    int height) {
  const tfcap_media media = {sizeof media, format.c_str(), width, height};
  tfcap_plane planes[TFCAP_MAX_PLANES + 1] = {};
  call([&] { return tfcap_media_planes(&media, planes, TFCAP_MEMORY_PAGEABLE, planes); });
  std::vector<std::tuple<size_t, size_t>> sizes;
  for (const tfcap_plane *plane = planes; plane->bytes; plane++)
    sizes.emplace_back((plane->bytes - plane[1].bytes) / plane->stride, plane->stride);
  return sizes;
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  while (const char *name = tfcap_format_name(names.size())) names.emplace_back(name);
  return names;
}

// Takes over a DLPack capsule. The first value keeps the memory alive.
nb::tuple import_capsule(const Imported &array) {
  const size_t rank = array.ndim();
  const nb::capsule owner(new Imported(array),
                          [](void *held) noexcept { delete static_cast<Imported *>(held); });
  return nb::make_tuple(owner, address_of(array.data()), array.dtype().code,
                        array.dtype().bits * array.dtype().lanes,
                        std::vector<int64_t>(array.shape_ptr(), array.shape_ptr() + rank),
                        std::vector<int64_t>(array.stride_ptr(), array.stride_ptr() + rank));
}

nb::ndarray<nb::array_api> export_array(nb::handle owner, uintptr_t address, uint8_t code,
                                        uint8_t bits, const Shape &shape,
                                        const std::array<int, 2> &device) {
  return {pointer(address), shape.size(),    shape.data(), owner,
          nullptr,          {code, bits, 1}, device[0],    device[1]};
}

} // namespace

void bind_media(nb::module_ &module) {
  module.def("plane_sizes", plane_sizes);
  module.def("format_names", format_names);
  module.def("import_capsule", import_capsule);
  module.def("export_array", export_array, nb::rv_policy::reference);
}
