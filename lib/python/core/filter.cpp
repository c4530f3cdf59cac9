#include "filter.hpp"

#include "device.hpp"
#include "media.hpp"
#include "program.hpp"
#include "results.hpp"

#include <utility>

namespace {

using NamedMedia = std::vector<std::tuple<std::string, Media>>;
// The fields of `Config` in _setup.py.
using GivenConfig = std::tuple<std::vector<Media>, std::vector<size_t>, Media, NamedMedia,
                               NamedMedia, unsigned, bool, bool>;
// The fields of `Port` in _frames.py, and of its planes and arrays.
using Planes = std::vector<std::tuple<uintptr_t, size_t, size_t, int>>;
using Arrays = std::vector<std::tuple<std::string, std::string, Shape, uintptr_t>>;
using Port = std::tuple<Planes, Planes, Arrays, size_t, double>;
using Ports = std::vector<std::optional<Port>>;

// A tfcap_filter_config that points into the tuple it was made from, which has to outlive it.
class Config {
public:
  explicit Config(const GivenConfig &given) {
    const auto &[input_kinds, item_kinds, output, named_inputs, named_outputs, depth, reports_only,
                 on_device] = given;
    made.output = keep(output);
    for (const Media &each : input_kinds)
      kinds.push_back({sizeof(tfcap_item_kind), keep(each), made.output});
    for (const auto &[name, each] : named_inputs)
      inputs.push_back({sizeof(tfcap_named_media), name.c_str(), keep(each)});
    for (const auto &[name, each] : named_outputs)
      outputs.push_back({sizeof(tfcap_named_media), name.c_str(), keep(each)});
    made.frames_in_flight = depth;
    made.reports_only = reports_only;
    made.hints = on_device ? TFCAP_HINT_DEVICE_FRAMES : 0;
    made.inputs = inputs.data(), made.num_inputs = inputs.size();
    made.outputs = outputs.data(), made.num_outputs = outputs.size();
    made.batch_size = item_kinds.size();
    if (made.batch_size) {
      made.kinds = kinds.data(), made.num_kinds = kinds.size();
      made.picked_kinds = item_kinds.data();
    } else if (!kinds.empty()) {
      made.input = kinds[0].input;
    }
  }
  Config(const Config &) = delete;
  Config &operator=(const Config &) = delete;
  const tfcap_filter_config *get() const { return &made; }

private:
  const tfcap_media *keep(const Media &given) { return &media.emplace_back(to_library(given)); }

  tfcap_filter_config made = {sizeof made};
  std::deque<tfcap_media> media;
  std::vector<tfcap_item_kind> kinds;
  std::vector<tfcap_named_media> inputs, outputs;
};

// Builds the frames of one submission, and owns what they point to.
class Frames {
public:
  explicit Frames(int frame_number) : number(frame_number) {}

  tfcap_frame &add(const Port &port) {
    const auto &[in, out, given_arrays, kind, time] = port;
    tfcap_frame &frame = frames.emplace_back(tfcap_frame{sizeof(tfcap_frame)});
    copy_planes(in, frame.in);
    copy_planes(out, frame.out);
    frame.number = number, frame.time = time, frame.kind = kind;
    std::vector<tfcap_array> &own = arrays.emplace_back();
    for (const auto &[name, type, shape, address] : given_arrays) {
      tfcap_array array = {sizeof array, name.c_str(), type.c_str(), pointer(address)};
      array.rank = copy_shape(shape, array.shape);
      own.push_back(array);
    }
    frame.arrays = own.data(), frame.num_arrays = own.size();
    return frame;
  }

  const tfcap_frame *const *add(const Ports &ports) {
    std::vector<const tfcap_frame *> &list = lists.emplace_back();
    for (const auto &port : ports) list.push_back(port ? &add(*port) : nullptr);
    return list.data();
  }

private:
  static void copy_planes(const Planes &planes, tfcap_plane *out) {
    for (size_t i = 0; i < std::min<size_t>(planes.size(), TFCAP_MAX_PLANES); i++) {
      const auto &[address, stride, bytes, memory] = planes[i];
      out[i] = {pointer(address), stride, bytes, static_cast<tfcap_memory>(memory)};
    }
  }

  int number;
  std::deque<tfcap_frame> frames;
  std::deque<std::vector<tfcap_array>> arrays;
  std::deque<std::vector<const tfcap_frame *>> lists;
};

// The filter also keeps the caller's deque of frames in flight. If Python did that, a
// KeyboardInterrupt between the two steps could leave the deque and the library disagreeing.
class Filter {
public:
  Filter(const Device &device, const Program &program, const GivenConfig &given) {
    const Config config(given);
    num_outputs = config.get()->num_outputs;
    call([&] { return tfcap_filter_new(device.get(), program.get(), config.get(), &handle); });
  }

  // There is no destructor, because freeing calls the models: only Python knows when it still can.
  void close() {
    call([&] {
      tfcap_filter_free(std::exchange(handle, nullptr));
      return TFCAP_OK;
    });
  }

  void submit(const Port &main, const Ports &inputs, const Ports &outputs, const Ports &items,
              int number, const std::vector<uintptr_t> &streams, nb::handle in_flight,
              nb::handle flight) {
    Frames frames(number);
    tfcap_frame &frame = frames.add(main);
    frame.inputs = frames.add(inputs);
    frame.outputs = frames.add(outputs);
    frame.items = frames.add(items), frame.num_items = items.size();
    tfcap_stream before = nullptr, after = nullptr;
    if (!streams.empty()) {
      before = pointer<tfcap_stream>(streams.at(0)), after = pointer<tfcap_stream>(streams.at(1));
      frame.wait_for = &before, frame.num_wait_for = 1;
      frame.signal = &after, frame.num_signal = 1;
    }
    call([&] { return tfcap_filter_submit(handle, &frame); });
    in_flight.attr("append")(flight);
  }

  // Sets the oldest flight's `outcome` to its results or its exception.
  void receive(nb::handle in_flight) {
    const Outcome outcome = attempt([&] { return tfcap_filter_receive(handle, true, nullptr); });
    const nb::object flight = in_flight.attr("popleft")();
    flight.attr("outcome") = outcome.status == TFCAP_OK
                                 ? copy_results(*tfcap_filter_results(handle), num_outputs)
                                 : exception_of(outcome);
  }

  nb::tuple stats() const {
    tfcap_filter_stats got = {sizeof got};
    call([&] { return tfcap_filter_get_stats(handle, &got); });
    return nb::make_tuple(got.frames_in_flight, got.kernels, got.frames, got.launches,
                          got.node_updates, got.instantiations, got.host_copies, got.timed_frames,
                          got.device_ns, got.uploaded_bytes, got.downloaded_bytes);
  }

private:
  tfcap_filter *handle = nullptr;
  size_t num_outputs = 0;
};

// An output's media, and its number of items if it is a batch of pictures.
std::tuple<Media, size_t> describe(const Program &program, const GivenConfig &given,
                                   const std::optional<std::string> &output, size_t kind) {
  const Config config(given);
  tfcap_media media = {sizeof media};
  call([&] {
    return tfcap_program_describe(program.get(), config.get(), output ? output->c_str() : nullptr,
                                  kind, &media);
  });
  return {from_library(media), media.batch};
}

} // namespace

void bind_filter(nb::module_ &module) {
  nb::class_<Filter>(module, "Filter")
      .def(nb::init<const Device &, const Program &, const GivenConfig &>(), nb::keep_alive<1, 3>())
      .def("submit", &Filter::submit)
      .def("receive", &Filter::receive)
      .def("close", &Filter::close)
      .def("stats", &Filter::stats);
  module.def("describe", describe, nb::arg("program"), nb::arg("config"), nb::arg("output").none(),
             nb::arg("kind"));
}
