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
    if (each->kind == TFCAP_PORT_OUTPUT) all.output_bytes += media_bytes(data);
    if (each->kind != TFCAP_PORT_INPUT) continue;
    all.input_bytes += media_bytes(data);
    all.pictures = all.pictures && data->format;
    if (data->format)
      all.read_bytes += media_bytes(data) / (size_t)data->info.height *
                        (size_t)(each->rows.end - each->rows.first);
  }
  return all;
}

static bool is_small(load all) {
  return all.pictures && MAX(all.read_bytes, all.output_bytes) <= SMALL_FRAME_BYTES;
}

unsigned policy_depth(const plan *planned, bool gpu, bool resident) {
  if (!gpu) return DEPTH_ON_CPU;
  if (resident) return DEPTH_FOR_QUICK_FRAMES;
  if (!is_small(load_of(planned))) return DEPTH_USUAL;
  return planned->dispatches->len < LONG_CHAIN_DISPATCHES ? DEPTH_FOR_QUICK_FRAMES
                                                          : DEPTH_FOR_LONG_CHAINS;
}

/* A kernel starts sooner than a copy engine, and takes all planes at once. But it gets less out of
 * the bus and slows the kernels beside it, so it only pays on short copies around a single one. */
bool policy_wants_copy_kernel(const plan *planned) {
  const load all = load_of(planned);
  return all.pictures && planned->dispatches->len == 1 &&
         all.output_bytes <= MOST_KERNEL_DOWNLOAD_BYTES;
}

/* A copy engine idles for some microseconds before each copy. So of small planes that are cut, it takes
 * just the first, and a kernel takes the others while the engine starts on the next frame. */
static void place_copy_kernels(slot *self, load all, tfcap_function *function) {
  const ir *program = &self->plan->ir;
  bool splits = false;
  for (int i = 0; i < (int)program->ports->len; i++) {
    const port *each = ir_port(program, i);
    if (each->kind != TFCAP_PORT_INPUT || !is_small(all)) continue;
    const bool cut =
        port_media(each)->num_planes > 1 && transfer_cuts(port_media(each), &each->rows);
    transfer_use_kernel(
        &self->transfers[i],
        (copy_kernel){function, cut ? COPY_BLOCKS_BESIDE_ENGINE : COPY_BLOCKS_READING, cut});
    splits = splits || cut;
  }
  for (int i = 0; !splits && i < (int)program->ports->len; i++)
    if (ir_port(program, i)->kind == TFCAP_PORT_OUTPUT &&
        all.output_bytes <= MOST_KERNEL_DOWNLOAD_BYTES)
      transfer_use_kernel(&self->transfers[i], (copy_kernel){function, COPY_BLOCKS_WRITING});
}

static bool is_on_host(const ir *program, const tfcap_plane *const *planes, int index,
                       tfcap_port_kind kind) {
  return ir_port(program, index)->kind == kind && planes[index]->memory != TFCAP_MEMORY_DEVICE;
}

static const char *describe_copy(bool on_host, const transfer *copies) {
  if (!on_host) return "not copied";
  return copies->kernel.function ? "copied by a kernel" : "copied by a copy engine";
}

tfcap_status policy_arrange_copies(slot *slots, unsigned depth, tfcap_function *function,
                                   const tfcap_plane *const *first) {
  const ir *program = &slots->plan->ir;
  const load all = load_of(slots->plan);
  bool uploads = false, downloads = false;
  for (int i = 0; i < (int)program->ports->len; i++) {
    uploads = uploads || is_on_host(program, first, i, TFCAP_PORT_INPUT);
    downloads = downloads || is_on_host(program, first, i, TFCAP_PORT_OUTPUT);
  }
  for (unsigned k = 0; uploads && downloads && k < depth; k++)
    place_copy_kernels(&slots[k], all, function);
  LOG(DEBUG, "filter", "the first frame's input is %s, and its output is %s",
      describe_copy(uploads, &slots->transfers[DEFAULT_INPUT]),
      describe_copy(downloads, &slots->transfers[DEFAULT_OUTPUT]));

  /* A GPU serves waiting downloads in any order. Where they set the pace, all frames in flight would
   * then end together, and the bus would idle until the next had been uploaded. */
  if (depth == 1 || all.output_bytes < LEAST_ORDERED_DOWNLOAD_BYTES ||
      (uploads && all.output_bytes < all.input_bytes))
    return TFCAP_OK;
  for (int i = 0; i < (int)program->ports->len; i++) {
    if (!is_on_host(program, first, i, TFCAP_PORT_OUTPUT) || ir_port(program, i)->unused) continue;
    for (unsigned k = 0; k < depth; k++)
      TRY(transfer_follow(&slots[(k + 1) % depth].transfers[i], &slots[k].transfers[i]));
  }
  return TFCAP_OK;
}
