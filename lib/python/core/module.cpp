// tfcap._core: the library's calls, as thin as they can be. _core.pyi lists them.
#include "device.hpp"
#include "filter.hpp"
#include "media.hpp"
#include "pool.hpp"
#include "program.hpp"

NB_MODULE(_core, module) {
  // Python does not promise to destroy the objects that are alive at exit.
  nb::set_leak_warnings(false);
  module.def("version", tfcap_version);
  module.def("in_model", InModel::now);
  bind_device(module);
  bind_media(module);
  bind_pool(module);
  bind_program(module);
  bind_filter(module);
}
