#include "model.hpp"

#include "media.hpp"

#include <cstdio>
#include <memory>

// Python knows a session by its address.
struct Model::Session {
  Model *model;
};

namespace {

nb::list list_tensors(const tfcap_tensor *const *tensors, size_t count) {
  nb::list all;
  for (size_t i = 0; i < count; i++) {
    const tfcap_tensor &each = *tensors[i];
    all.append(nb::make_tuple(text_of(each.name), each.type,
                              Shape(each.shape, each.shape + each.rank), address_of(each.data)));
  }
  return all;
}

// Runs Python code for the library, on whichever thread that is. Returns why it failed, or "".
std::string run_python(const nb::object &methods, const std::function<void()> &work) {
  const InModel marked;
  const nb::gil_scoped_acquire gil;
  try {
    try {
      work();
      return "";
    } catch (const nb::python_error &error) {
      return nb::cast<std::string>(methods.attr("fail")(error.value()));
    }
  } catch (const std::exception &error) {
    return error.what();
  }
}

} // namespace

int Model::answer(tfcap_model_job *job, const std::function<void()> &work) {
  const std::string error = run_python(methods, work);
  (void)snprintf(job->error, sizeof job->error, "%s", error.c_str());
  return error.empty() ? 0 : 1;
}

void Model::describe(tfcap_model_job *job) {
  // The library copies the strings before this thread describes anything else.
  thread_local std::vector<std::tuple<std::optional<std::string>, std::string, Shape>> outputs;
  outputs = nb::cast<decltype(outputs)>(
      methods.attr("describe")(list_tensors(job->inputs, job->num_inputs)));
  if (outputs.size() > TFCAP_MAX_TENSORS)
    fail({TFCAP_ERROR_LIMIT, "it gives " + std::to_string(outputs.size()) +
                                 " tensors, and the limit is " +
                                 std::to_string(TFCAP_MAX_TENSORS)});
  job->num_outputs = 0;
  for (const auto &[output_name, type, shape] : outputs) {
    tfcap_tensor &each = *job->outputs[job->num_outputs++];
    each.name = output_name ? output_name->c_str() : nullptr;
    each.type = type.c_str();
    each.rank = copy_shape(shape, each.shape);
  }
}

tfcap_model Model::calls() {
  tfcap_model made = {sizeof made, name.c_str(), this};
  made.describe = [](void *data, tfcap_model_job *job) {
    auto *self = static_cast<Model *>(data);
    return self->answer(job, [&] { self->describe(job); });
  };
  made.open = [](void *data, tfcap_model_job *job, void **out) {
    auto *self = static_cast<Model *>(data);
    auto session = std::make_unique<Session>(Session{self});
    const int failed = self->answer(job, [&] {
      self->methods.attr("open")(address_of(session.get()),
                                 list_tensors(job->inputs, job->num_inputs));
    });
    if (!failed) *out = session.release();
    return failed;
  };
  made.run = [](void *session, tfcap_model_job *job) {
    Model *self = static_cast<Session *>(session)->model;
    return self->answer(job, [&] {
      self->methods.attr("run")(address_of(session), list_tensors(job->inputs, job->num_inputs),
                                list_tensors(job->outputs, job->num_outputs),
                                address_of(job->stream), job->is_capturing);
    });
  };
  made.close = [](void *data) {
    const std::unique_ptr<Session> session(static_cast<Session *>(data));
    const nb::object &methods_of = session->model->methods;
    run_python(methods_of, [&] { methods_of.attr("close")(address_of(data)); });
  };
  return made;
}
