#include "filter/run/traffic.h"

/* In bytes. A small frame takes about as long to copy as the host takes over it. */
enum { SMALL = 1 << 20, MOST_FERRIED_OUT = 3 << 19, LEAST_ORDERED = 2 << 20 };

static bool is_small(const plan *planned) {
  if (!planned->input.format) return false;
  size_t row_bytes = media_bytes(&planned->input) / (size_t)planned->input.info.height;
  size_t read = row_bytes * (size_t)(planned->rows_read.end - planned->rows_read.first);
  return MAX(read, media_bytes(&planned->output)) <= SMALL;
}

/* Enough to keep both copy engines and the kernels busy while the host's threads wake each other. */
unsigned traffic_depth(const plan *planned, bool gpu) {
  enum { ON_CPU = 2, USUAL = 4, FOR_SMALL = 8 };
  return !gpu ? ON_CPU : is_small(planned) ? FOR_SMALL : USUAL;
}

/* A kernel starts sooner than a copy engine, and takes all planes at once. But it gets less out of
 * the bus and slows the kernels beside it, so it only pays on short copies around a single one. */
bool traffic_wants_ferry(const plan *planned) {
  return planned->input.format && planned->kernels->len == 1 &&
         media_bytes(&planned->output) <= MOST_FERRIED_OUT;
}

/* A GPU serves waiting downloads in any order. Where they set the pace, all frames in flight would then
 * end together, and the bus would idle until the next had been uploaded. */
static bool orders_downloads(const plan *planned, bool uploads) {
  size_t bytes = planned->reports_only ? 0 : media_bytes(&planned->output);
  return bytes >= LEAST_ORDERED && (!uploads || bytes >= media_bytes(&planned->input));
}

tfcap_status traffic_arrange(slot *slots, unsigned depth, tfcap_function *ferry,
                             const tfcap_frame *first) {
  bool uploads = first->in->memory != TFCAP_MEMORY_DEVICE;
  if (first->out->memory == TFCAP_MEMORY_DEVICE) return TFCAP_OK;
  for (slot *each = slots; uploads && each < slots + depth; each++) {
    if (is_small(each->plan)) transfer_use_ferry(&each->in, ferry);
    transfer_use_ferry(&each->out, ferry);
  }
  for (unsigned i = 0; depth > 1 && orders_downloads(slots->plan, uploads) && i < depth; i++)
    TRY(transfer_follow(&slots[(i + 1) % depth].out, &slots[i].out));
  return TFCAP_OK;
}
