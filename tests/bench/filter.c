/* bench-filter: what cannot be measured from outside a pipeline.
 *   used_mb, frames_mb    device memory of a 1080p NV12 to RGBA filter, and of its frames in flight
 *   graph_fps, plain_fps  16 unfused stages at 360p, and the same copies and kernels one by one */
#include "device/cuda/driver.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tfcap/filter.h>

enum { MOST = TFCAP_MAX_FRAMES_IN_FLIGHT, STAGES = 16, NODES = STAGES + 2, TIMED_FRAMES = 5000 };

#define CHECK(call)                                                                \
  do {                                                                             \
    int failure = (int)(call);                                                     \
    if (!failure) break;                                                           \
    (void)fprintf(stderr, "%s gave %d. %s\n", #call, failure, tfcap_last_error()); \
    exit(2);                                                                       \
  } while (0)

/* A filter with pinned memory for each frame in flight. It lasts until the program ends. */
typedef struct {
  tfcap_filter *filter;
  unsigned depth;
  size_t in_bytes, out_bytes;
  tfcap_frame frames[MOST];
} rig;

static void make_frame(tfcap_device *device, const tfcap_media *media, tfcap_plane *planes) {
  unsigned char *data = NULL;
  size_t bytes = tfcap_media_bytes(media);
  CHECK(tfcap_alloc(device, TFCAP_MEMORY_PINNED, bytes, (void **)&data));
  for (size_t i = 0; i < bytes; i++) data[i] = (unsigned char)(i * i * 2654435761U >> 24);
  CHECK(tfcap_media_planes(media, data, TFCAP_MEMORY_PINNED, planes));
}

static rig rig_new(tfcap_device *device, const char *text, tfcap_media in, const char *format) {
  tfcap_program *program = NULL;
  tfcap_filter_stats stats = {sizeof stats};
  tfcap_media out = {sizeof out, format, in.width, in.height};
  tfcap_filter_config config = {sizeof config, &in, &out, .unfused = text != NULL};
  rig self = {.in_bytes = tfcap_media_bytes(&in), tfcap_media_bytes(&out)};
  CHECK(tfcap_program_parse(text, &program));
  CHECK(tfcap_filter_new(device, program, &config, &self.filter));
  CHECK(tfcap_filter_get_stats(self.filter, &stats));
  for (; self.depth < stats.frames_in_flight; self.depth++) {
    tfcap_frame *frame = &self.frames[self.depth];
    frame->size = sizeof *frame;
    make_frame(device, &in, frame->in);
    make_frame(device, &out, frame->out);
  }
  return self;
}

static double rate_since(gint64 start, unsigned frames) {
  return 1e6 * frames / (double)(g_get_monotonic_time() - start);
}

static double rig_run(const rig *self, unsigned rounds) {
  unsigned frames = rounds * self->depth;
  gint64 start = g_get_monotonic_time();
  for (unsigned i = 0; i < frames + self->depth; i++) {
    if (i >= self->depth) CHECK(tfcap_filter_receive(self->filter, true, NULL));
    if (i < frames) CHECK(tfcap_filter_submit(self->filter, &self->frames[i % self->depth]));
  }
  return rate_since(start, frames);
}

/* This measures the drop in the GPU's free memory, so code, streams and executables count too. */
static void print_memory(tfcap_device *device) {
  size_t before = 0, after = 0, total = 0;
  CHECK(cudaMemGetInfo(&before, &total));
  rig convert =
      rig_new(device, NULL, (tfcap_media){sizeof(tfcap_media), "NV12", 1920, 1080}, "RGBA");
  rig_run(&convert, 10);
  CHECK(cudaMemGetInfo(&after, &total));
  printf("used_mb=%.1f frames_mb=%.1f\n", ((double)before - (double)after) / 1e6,
         (double)(convert.depth * (convert.in_bytes + convert.out_bytes)) / 1e6);
}

/* The nodes of one frame in flight, in the order in which they were added. */
typedef struct {
  CUgraphNodeParams nodes[2 * NODES];
  size_t count;
  cudaStream_t stream;
} recording;

static recording recordings[MOST];
static unsigned num_recordings;
static PFN_cuGraphInstantiateWithFlags_v11040 instantiate;

static CUresult record(CUgraphExec *out, CUgraph graph, unsigned long long flags) {
  recording *self = &recordings[num_recordings++ % MOST];
  CUgraphNode nodes[G_N_ELEMENTS(self->nodes)];
  self->count = G_N_ELEMENTS(nodes);
  CHECK(cudaGraphGetNodes(graph, nodes, &self->count));
  CHECK(cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking));
  for (size_t i = 0; i < self->count; i++) {
    CUgraphNodeParams *node = &self->nodes[i];
    CHECK(cu.GraphNodeGetType(nodes[i], &node->type));
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
      CHECK(cu.GraphKernelNodeGetParams(nodes[i], (CUDA_KERNEL_NODE_PARAMS_v2 *)&node->kernel));
    if (node->type == CU_GRAPH_NODE_TYPE_MEMCPY)
      CHECK(cu.GraphMemcpyNodeGetParams(nodes[i], &node->memcpy.copyParams));
  }
  return instantiate(out, graph, flags);
}

static void *address(CUmemorytype type, const void *host, CUdeviceptr device) {
  return type == CU_MEMORYTYPE_HOST ? (void *)host : (void *)device;
}

static void replay(const recording *self, PFN_cuLaunchKernel_v4000 launch) {
  for (const CUgraphNodeParams *node = self->nodes; node < self->nodes + self->count; node++) {
    const CUDA_KERNEL_NODE_PARAMS_v3 *k = &node->kernel;
    const CUDA_MEMCPY3D *copy = &node->memcpy.copyParams;
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
      CHECK(launch(k->func, k->gridDimX, k->gridDimY, k->gridDimZ, k->blockDimX, k->blockDimY,
                   k->blockDimZ, k->sharedMemBytes, self->stream, k->kernelParams, k->extra));
    if (node->type == CU_GRAPH_NODE_TYPE_MEMCPY)
      CHECK(cudaMemcpyAsync(address(copy->dstMemoryType, copy->dstHost, copy->dstDevice),
                            address(copy->srcMemoryType, copy->srcHost, copy->srcDevice),
                            copy->WidthInBytes, cudaMemcpyDefault, self->stream));
  }
}

static double run_plainly(unsigned rounds) {
  PFN_cuLaunchKernel_v4000 launch = NULL;
  CHECK(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void **)&launch, 4000,
                                         cudaEnableLegacyStream, NULL));
  unsigned frames = rounds * num_recordings;
  gint64 start = g_get_monotonic_time();
  for (unsigned i = 0; i < frames + num_recordings; i++) {
    CHECK(cudaStreamSynchronize(recordings[i % num_recordings].stream));
    if (i < frames) replay(&recordings[i % num_recordings], launch);
  }
  return rate_since(start, frames);
}

static void print_unfused(tfcap_device *device) {
  g_autoptr(GString) text = g_string_new("invert");
  for (int i = 1; i < STAGES; i++) g_string_append(text, " | invert");
  instantiate = cu.GraphInstantiateWithFlags;
  cu.GraphInstantiateWithFlags = record;
  rig chain =
      rig_new(device, text->str, (tfcap_media){sizeof(tfcap_media), "NV12", 640, 360}, "NV12");
  rig_run(&chain, 10);
  double graph = rig_run(&chain, TIMED_FRAMES / chain.depth);

  /* The plain launches have to make the same frame. */
  void *out = chain.frames[0].out[0].data;
  g_autofree void *made = g_memdup2(out, chain.out_bytes);
  memset(out, 0, chain.out_bytes);
  CHECK(num_recordings != chain.depth);
  run_plainly(1);
  CHECK(memcmp(out, made, chain.out_bytes));
  printf("graph_fps=%.0f plain_fps=%.0f\n", graph, run_plainly(TIMED_FRAMES / chain.depth));
}

int main(void) {
  tfcap_device *device = NULL;
  CHECK(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  printf("device=%s\n", tfcap_device_name(device));
  print_memory(device);
  print_unfused(device);
  return 0;
}
