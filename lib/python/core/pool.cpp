#include "pool.hpp"

#include "device.hpp"

#include <nanobind/stl/shared_ptr.h>

#include <deque>
#include <set>

namespace {

constexpr size_t MOST_SPARE_BLOCKS = 2 * size_t{TFCAP_MAX_FRAMES_IN_FLIGHT};

class Block {
public:
  Block(const Device &owner, tfcap_memory memory, size_t bytes)
      : device(owner.get()), kind(memory) {
    call([&] { return tfcap_alloc(device, kind, std::max<size_t>(bytes, 1), &data); });
  }
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;
  ~Block() {
    dispose([on = device, as = kind, memory = data] { tfcap_free(on, as, memory); });
  }
  uintptr_t address() const { return address_of(data); }

private:
  tfcap_device *device; // The memory keeps the device alive.
  tfcap_memory kind;
  void *data = nullptr;
};

struct Spare {
  std::unique_ptr<Block> block;
  std::vector<Event> last_uses;
};

// Blocks of one size. The GIL guards it.
class Pool {
public:
  Pool(const Device &owner, bool in_device_memory, size_t size)
      : device(owner), on_device(in_device_memory), bytes(size) {}
  Pool(const Pool &) = delete;
  Pool &operator=(const Pool &) = delete;

private:
  friend class Lease;
  Device device;
  bool on_device;
  size_t bytes;
  std::deque<Spare> spares;
};

// Reserves a block for one frame, for as long as its result or any array made from that lives.
class Lease {
public:
  // Makes `stream` wait for the work that last used the block.
  Lease(std::shared_ptr<Pool> from, uintptr_t stream) : pool(std::move(from)) {
    if (pool->spares.empty()) {
      const tfcap_memory kind = pool->on_device ? TFCAP_MEMORY_DEVICE : TFCAP_MEMORY_PINNED;
      block = std::make_unique<Block>(pool->device, kind, pool->bytes);
      return;
    }
    Spare spare = std::move(pool->spares.front());
    pool->spares.pop_front();
    for (const Event &use : spare.last_uses) use.precede(pool->device, stream);
    block = std::move(spare.block);
  }
  Lease(const Lease &) = delete;
  Lease &operator=(const Lease &) = delete;

  // A consumer lets go of an array while its kernels may still be waiting to read it.
  ~Lease() {
    std::vector<Event> uses;
    for (const uintptr_t stream : consumers)
      if (uses.emplace_back().record(pool->device, stream).status != TFCAP_OK) return;
    if (pool->spares.size() < MOST_SPARE_BLOCKS)
      pool->spares.push_back({std::move(block), std::move(uses)});
  }

  uintptr_t address() const { return block->address(); }
  void add_consumer(uintptr_t stream) { consumers.insert(stream); }

private:
  std::shared_ptr<Pool> pool;
  std::unique_ptr<Block> block;
  std::set<uintptr_t> consumers;
};

} // namespace

void bind_pool(nb::module_ &module) {
  nb::class_<Pool>(module, "Pool").def(nb::init<const Device &, bool, size_t>());
  nb::class_<Lease>(module, "Lease")
      .def(nb::init<std::shared_ptr<Pool>, uintptr_t>())
      .def_prop_ro("address", &Lease::address)
      .def("add_consumer", &Lease::add_consumer);
}
