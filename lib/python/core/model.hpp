// A Python object as a tfcap_model.
#pragma once

#include "calls.hpp"

class Model {
public:
  // `methods` has the describe, open, run, close and fail of `Model` in _torch.py.
  Model(std::string given_name, nb::object given_methods)
      : name(std::move(given_name)), methods(std::move(given_methods)) {}
  // The result points to this object, which has to outlive the program and its filters.
  tfcap_model calls();

private:
  struct Session;
  int answer(tfcap_model_job *job, const std::function<void()> &work);
  void describe(tfcap_model_job *job);

  std::string name;
  nb::object methods;
};
