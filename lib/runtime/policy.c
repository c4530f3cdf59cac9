#include "runtime/policy.h"

#include "log.h"
#include "runtime/tuning.h"

/* What crosses the bus for each frame, if all of its pictures are on the host. */
typedef struct {
  size_t input_bytes, read_bytes, output_bytes;
  bool pictures; /* No input is an array. */
} load;

static load load_of(const plan *planned) {
  load all = {.pictures = true};
  for (int i = 0; i < (int)planned->ir.ports->len; i++) {
    const port *each = ir_port(&planned->ir, i);
    const media *data = port_media(each);
    const size_t count = port_count(each);
    if (each->kind == TFCAP_PORT_OUTPUT) all.output_bytes += count * media_bytes(data);
    if (each->kind != TFCAP_PORT_INPUT) continue;
    all.input_bytes += count * media_bytes(data);
    all.pictures = all.pictures && data->format;
    if (data->format)
      all.read_bytes += count * media_bytes(data) / (size_t)data->info.height *
                        (size_t)(each->rows.end - each->rows.first);
  }
  return all;
}

static bool is_small(load all) {
  return all.pictures && MAX(all.read_bytes, all.output_bytes) <= SMALL_FRAME_BYTES;
}

unsigned policy_depth(const plan *planned, bool gpu, bool resident) {
  if (!gpu) return DEPTH_ON_CPU;
  if (planned->ir.request.batch_size > 1) return DEPTH_FOR_BATCHES;
  if (resident) return DEPTH_FOR_QUICK_FRAMES;
  if (!is_small(load_of(planned))) return DEPTH_USUAL;
  return planned->dispatches->len < LONG_CHAIN_DISPATCHES ? DEPTH_FOR_QUICK_FRAMES
                                                          : DEPTH_FOR_LONG_CHAINS;
}

/* A copy kernel starts sooner than a copy engine, and takes all planes at once. But it gets less
 * out of the bus and slows the kernels beside it, so it only pays for short copies around a single
 * dispatch. */
bool policy_wants_copy_kernel(const plan *planned) {
  const load all = load_of(planned);
  return all.pictures && planned->dispatches->len == 1 &&
         ir_items_in(&planned->ir) == FIRST_NAMED_INPUT && !planned->ir.request.batch_size &&
         !step_is_batch(ir_port(&planned->ir, DEFAULT_OUTPUT)->step) &&
         all.output_bytes <= MOST_KERNEL_DOWNLOAD_BYTES;
}

/* A copy engine idles for some microseconds before each copy. So if a small frame is cut to some
 * rows, and needs a copy for each plane, the engine takes just the first plane. A kernel takes the
 * others while the engine starts on the next frame. */
static void place_copy_kernels(slot *self, load all, tfcap_function *function) {
  const port *input = ir_port(&self->plan->ir, DEFAULT_INPUT);
  const bool splits = is_small(all) && port_media(input)->num_planes > 1 &&
                      transfer_cuts(port_media(input), &input->rows);
  if (is_small(all))
    transfer_use_kernel(
        &self->transfers[DEFAULT_INPUT],
        (copy_kernel){function, splits ? COPY_BLOCKS_BESIDE_ENGINE : COPY_BLOCKS_READING, splits});
  if (!splits && all.output_bytes <= MOST_KERNEL_DOWNLOAD_BYTES)
    transfer_use_kernel(&self->transfers[DEFAULT_OUTPUT],
                        (copy_kernel){function, COPY_BLOCKS_WRITING});
}

static bool is_on_host(const endpoint *own, tfcap_port_kind kind) {
  return own->port && own->port->kind == kind &&
         endpoint_planes(own)->memory != TFCAP_MEMORY_DEVICE;
}

static const char *describe_copy(bool on_host, const transfer *copies) {
  if (!on_host) return "not copied";
  return copies->kernel.function ? "copied by a kernel" : "copied by a copy engine";
}

tfcap_status policy_arrange_copies(slot *slots, unsigned depth, tfcap_function *function) {
  const endpoints *ends = slots->ends;
  const load all = load_of(slots->plan);
  /* The reports of a filter without an output go to the host too. */
  bool uploads = false, downloads = ir_port(ends->ir, DEFAULT_OUTPUT)->unused;
  for (int i = 0; i < ends->count; i++) {
    uploads = uploads || is_on_host(&ends->at[i], TFCAP_PORT_INPUT);
    downloads = downloads || is_on_host(&ends->at[i], TFCAP_PORT_OUTPUT);
  }
  for (unsigned k = 0; uploads && downloads && k < depth; k++)
    place_copy_kernels(&slots[k], all, function);
  LOG(DEBUG, "filter", "the first frame's input is %s, and its output is %s",
      describe_copy(uploads, &slots->transfers[DEFAULT_INPUT]),
      describe_copy(downloads, &slots->transfers[DEFAULT_OUTPUT]));

  /* A GPU serves waiting downloads in any order. Where they are the bottleneck, all frames in
   * flight would then end together, and the bus would idle until the next had been uploaded. */
  if (depth == 1 || all.output_bytes < LEAST_ORDERED_DOWNLOAD_BYTES ||
      (uploads && all.output_bytes < all.input_bytes))
    return TFCAP_OK;
  for (int i = 0; i < ends->items_in; i++) {
    if (!is_on_host(&ends->at[i], TFCAP_PORT_OUTPUT)) continue;
    for (unsigned k = 0; k < depth; k++)
      TRY(transfer_follow(&slots[(k + 1) % depth].transfers[i], &slots[k].transfers[i]));
  }
  return TFCAP_OK;
}
