#include "program.hpp"

#include "media.hpp"

#include <memory>

Program::Program(const std::string &text, const std::optional<std::string> &path,
                 const nb::dict &given) {
  std::deque<tfcap_model> calls;
  std::vector<const tfcap_model *> listed;
  for (const auto &[name, methods] : given) {
    Model &model = models.emplace_back(nb::cast<std::string>(name), nb::borrow(methods));
    listed.push_back(&calls.emplace_back(model.calls()));
  }
  const tfcap_program_config config = {sizeof config, text.c_str(), path ? path->c_str() : nullptr,
                                       listed.data(), listed.size()};
  call([&] { return tfcap_program_new(&config, &handle); });
}

Program::~Program() {
  dispose([program = handle] { tfcap_program_unref(program); });
}

namespace {

using Values = std::vector<double>;
using Changes = std::vector<std::tuple<std::string, std::string, Values>>;

nb::list list_ports(const Program &self) {
  nb::list all;
  tfcap_port port = {sizeof port};
  for (size_t i = 0; tfcap_program_port(self.get(), i, &port); i++)
    all.append(nb::make_tuple(static_cast<int>(port.kind), text_of(port.name), port.is_unread,
                              port.array ? from_library(*port.array) : Media{}));
  return all;
}

nb::list list_params(const Program &self) {
  nb::list all;
  for (size_t i = 0; const char *label = tfcap_program_label(self.get(), i); i++)
    for (auto *each = tfcap_program_stage(self.get(), label)->params; *each; each++) {
      const tfcap_param &param = **each;
      nb::list choices;
      for (auto *choice = param.choices; choice && *choice; choice++) choices.append(*choice);
      all.append(nb::make_tuple(label, param.name, static_cast<int>(param.type), param.live,
                                param.is_array, choices));
    }
  return all;
}

Values get(const Program &self, const std::string &label, const std::string &param) {
  double values[TFCAP_MAX_PARAM_VALUES];
  size_t count = 0;
  call([&] {
    count = tfcap_program_get(self.get(), label.c_str(), param.c_str(), values, std::size(values));
    return TFCAP_OK;
  });
  return {values, values + std::min(count, std::size(values))};
}

tfcap_status apply(tfcap_program *program, const Changes &changes) {
  for (const auto &[label, param, values] : changes)
    if (const tfcap_status status =
            tfcap_program_set(program, label.c_str(), param.c_str(), values.data(), values.size()))
      return status;
  return TFCAP_OK;
}

// Tries the changes on a copy, so that either all or none of them happen.
tfcap_status apply_together(tfcap_program *program, const Changes &changes) {
  const std::unique_ptr<tfcap_program, void (*)(tfcap_program *)> trial(tfcap_program_copy(program),
                                                                        tfcap_program_unref);
  if (const tfcap_status status = apply(trial.get(), changes)) return status;
  for (const auto &[label, param, values] : changes)
    if (const tfcap_status status = tfcap_program_check_part(
            trial.get(), label.c_str(), param.c_str(), 0, values.data(), values.size()))
      return status;
  return apply(program, changes);
}

} // namespace

void bind_program(nb::module_ &module) {
  nb::class_<Program>(module, "Program")
      .def(nb::init<const std::string &, const std::optional<std::string> &, const nb::dict &>(),
           nb::arg("text"), nb::arg("path").none(), nb::arg("models"))
      .def("ports", list_ports)
      .def("params", list_params)
      .def("get", get)
      .def("set",
           [](const Program &self, const Changes &changes) {
             call([&] { return apply_together(self.get(), changes); });
           })
      .def("picks",
           [](const Program &self, size_t item) { return tfcap_program_picks(self.get(), item); })
      .def("keeps_items",
           [](const Program &self) { return tfcap_program_keeps_items(self.get()); });
}
