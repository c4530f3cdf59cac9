// Parsed graph text, with its models, ports and parameters.
#pragma once

#include "model.hpp"

#include <deque>

class Program {
public:
  Program(const std::string &text, const std::optional<std::string> &path, const nb::dict &given);
  Program(const Program &) = delete;
  Program &operator=(const Program &) = delete;
  ~Program();
  tfcap_program *get() const { return handle; }

private:
  std::deque<Model> models;
  tfcap_program *handle = nullptr;
};

void bind_program(nb::module_ &module);
