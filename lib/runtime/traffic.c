#include "runtime/traffic.h"

/* In bytes. A small frame takes about as long to copy as the host takes over it. */
enum { SMALL = 1 << 20, MOST_FERRIED_OUT = 3 << 19, LEAST_ORDERED = 2 << 20 };

/* Of an input that is a picture. */
static size_t bytes_read(const plan *planned) {
  size_t row_bytes = media_bytes(&planned->input) / (size_t)planned->input.info.height;
  return row_bytes * (size_t)(planned->rows_read.end - planned->rows_read.first);
}

static bool is_small(const plan *planned) {
  return planned->input.format && MAX(bytes_read(planned), media_bytes(&planned->output)) <= SMALL;
}

/* Enough to keep both copy engines and the kernels busy while the host's threads wake each other. A
 * long chain of small kernels mostly waits for itself, so more of those fit side by side. */
unsigned traffic_depth(const plan *planned, bool gpu) {
  enum { ON_CPU = 2, USUAL = 4, FOR_SMALL = 8, FOR_CHAINS = 12, LONG_CHAIN = 8 };
  if (!gpu) return ON_CPU;
  if (!is_small(planned)) return USUAL;
  return planned->kernels->len < LONG_CHAIN ? FOR_SMALL : FOR_CHAINS;
}

/* A copy engine idles for some microseconds before each copy. So of small planes that are cut, it takes
 * just the first, and a kernel takes the others while the engine starts on the next frame. */
static bool splits_upload(const plan *planned) {
  return is_small(planned) && planned->input.num_planes > 1 &&
         transfer_cuts(&planned->input, &planned->rows_read);
}

/* A kernel starts sooner than a copy engine, and takes all planes at once. But it gets less out of
 * the bus and slows the kernels beside it, so it only pays on short copies around a single one. */
bool traffic_wants_ferry(const plan *planned) {
  return planned->input.format && planned->kernels->len == 1 &&
         media_bytes(&planned->output) <= MOST_FERRIED_OUT;
}

/* A few blocks keep the bus full. Reads take more of them, because they wait for an answer, but not
 * where they would hold a copy engine up. */
static void place_ferries(slot *self, tfcap_function *function) {
  enum { BESIDE_ENGINE = 2, WRITING = 4, READING = 8 };
  if (splits_upload(self->plan)) {
    transfer_use_ferry(&self->in, (ferry){function, BESIDE_ENGINE, .first = 1});
    return;
  }
  if (is_small(self->plan)) transfer_use_ferry(&self->in, (ferry){function, READING});
  if (media_bytes(&self->plan->output) <= MOST_FERRIED_OUT)
    transfer_use_ferry(&self->out, (ferry){function, WRITING});
}

/* A GPU serves waiting downloads in any order. Where they set the pace, all frames in flight would then
 * end together, and the bus would idle until the next had been uploaded. */
static bool orders_downloads(const plan *planned, bool uploads) {
  size_t bytes = planned->reports_only ? 0 : media_bytes(&planned->output);
  return bytes >= LEAST_ORDERED && (!uploads || bytes >= media_bytes(&planned->input));
}

tfcap_status traffic_arrange(slot *slots, unsigned depth, tfcap_function *function,
                             const tfcap_frame *first) {
  bool uploads = first->in->memory != TFCAP_MEMORY_DEVICE;
  if (first->out->memory == TFCAP_MEMORY_DEVICE) return TFCAP_OK;
  for (unsigned i = 0; uploads && i < depth; i++) place_ferries(&slots[i], function);
  for (unsigned i = 0; depth > 1 && orders_downloads(slots->plan, uploads) && i < depth; i++)
    TRY(transfer_follow(&slots[(i + 1) % depth].out, &slots[i].out));
  return TFCAP_OK;
}
