// bench-bare WIDTH HEIGHT FORMAT WIDTH HEIGHT: the physical limits for turning an NV12 frame into one
// of NV12, RGB or RGBA, in plain CUDA calls.
//   bus_fps    the slower of the frame's two pinned copies, each timed alone
//   both_fps   those two copies at once, on two streams, with no kernel and no order between them
//   copy_fps   frames a second if both frames' bytes move as fast as in a device-to-device copy
//   p50_us     a lone frame through a copy, kernel, copy graph, with two node updates and a spinning wait
//   piped_fps  four such graphs in flight, each with frames of its own, so both copies run at once
#include "timing.hpp"

#include <cstring>

struct Picture {
  unsigned char *data;
  int width, height, channels; // One channel stands for NV12.

  size_t bytes() const { return size_t(width) * height * (channels == 1 ? 3 : 2 * channels) / 2; }
};

__device__ float bilinear(const unsigned char *plane, int step, int width, int height, float x,
                          float y) {
  x = fminf(fmaxf(x - 0.5f, 0), width - 1.001f), y = fminf(fmaxf(y - 0.5f, 0), height - 1.001f);
  const unsigned char *top = plane + (int(y) * width + int(x)) * step, *low = top + width * step;
  float right = x - int(x), upper = top[0] + right * (top[step] - top[0]);
  return upper + (y - int(y)) * (low[0] + right * (low[step] - low[0]) - upper);
}

// Fills the output's width, between bars where that leaves rows over.
__global__ void convert(Picture in, Picture out) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= out.width || row >= out.height) return;
  float step = float(in.width) / out.width, x = (column + 0.5f) * step,
        y = (row + 0.5f - 0.5f * out.height) * step + 0.5f * in.height, luma = 16,
        chroma[2] = {128, 128};
  bool has_chroma = out.channels > 1 || (column | row) % 2 == 0;
  if (y >= 0 && y < in.height) {
    luma = bilinear(in.data, 1, in.width, in.height, x, y);
    for (int c = 0; has_chroma && c < 2; c++)
      chroma[c] = bilinear(in.data + in.width * in.height + c, 2, in.width / 2, in.height / 2,
                           x / 2, y / 2);
  }
  unsigned char *pixel = out.data + (row * out.width + column) * out.channels;
  if (out.channels == 1) {
    *pixel = luma + 0.5f;
    for (int c = 0; has_chroma && c < 2; c++)
      out.data[(out.height + row / 2) * out.width + column + c] = chroma[c] + 0.5f;
    return;
  }
  auto code = [=](float difference) -> unsigned char {
    return fminf(fmaxf(1.164f * (luma - 16) + difference + 0.5f, 0), 255);
  };
  float cb = chroma[0] - 128, cr = chroma[1] - 128;
  uchar4 rgba = {code(1.793f * cr), code(-0.213f * cb - 0.533f * cr), code(2.112f * cb), 255};
  if (out.channels == 4)
    *(uchar4 *)pixel = rgba;
  else
    pixel[0] = rgba.x, pixel[1] = rgba.y, pixel[2] = rgba.z;
}

// One frame in flight.
struct Slot {
  Picture in, out;
  cudaGraphExec_t executable;
  cudaGraphNode_t upload, download;
  cudaStream_t stream;

  Slot(Picture from, Picture to, const Frames &sources, const Frames &sinks) : in(from), out(to) {
    cudaGraph_t graph;
    cudaGraphNode_t kernel;
    void *args[] = {&in, &out};
    cudaKernelNodeParams launch = {
        (void *)convert, dim3((out.width + 31) / 32, (out.height + 7) / 8), dim3(32, 8), 0, args};
    CUDA(cudaMalloc(&in.data, in.bytes()));
    CUDA(cudaMalloc(&out.data, out.bytes()));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaGraphCreate(&graph, 0));
    CUDA(cudaGraphAddMemcpyNode1D(&upload, graph, nullptr, 0, in.data, sources[0], in.bytes(),
                                  cudaMemcpyHostToDevice));
    CUDA(cudaGraphAddKernelNode(&kernel, graph, &upload, 1, &launch));
    CUDA(cudaGraphAddMemcpyNode1D(&download, graph, &kernel, 1, sinks[0], out.data, out.bytes(),
                                  cudaMemcpyDeviceToHost));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
  }

  void launch(const void *from, void *to) const {
    CUDA(cudaGraphExecMemcpyNodeSetParams1D(executable, upload, in.data, from, in.bytes(),
                                            cudaMemcpyHostToDevice));
    CUDA(cudaGraphExecMemcpyNodeSetParams1D(executable, download, to, out.data, out.bytes(),
                                            cudaMemcpyDeviceToHost));
    CUDA(cudaGraphLaunch(executable, stream));
  }

  void wait() const { CUDA(cudaStreamSynchronize(stream)); }
};

static double latency(const Slot &slot, const Frames &from, const Frames &to) {
  Samples samples;
  for (int i = 0; i < 500; i++)
    samples.time([&] { slot.launch(from[i % 2], to[i % 2]), slot.wait(); });
  return samples.median();
}

static double piped(const std::vector<Slot> &slots, const Frames &from, const Frames &to) {
  constexpr size_t frames = 400;
  Samples samples;
  samples.time([&] {
    for (size_t i = 0; i < frames + slots.size(); i++) {
      const size_t k = i % slots.size();
      slots[k].wait();
      if (i < frames) slots[k].launch(from[k], to[k]);
    }
  });
  return 1e6 * frames / samples.median();
}

static double copies(void *to, const void *from, size_t bytes) {
  return rate(50, [&](int) { CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault)); });
}

static double both_ways(const std::vector<Slot> &slots, const Frames &from, const Frames &to) {
  const Slot &up = slots[0], &down = slots[1];
  return rate(100, [&](int) {
    CUDA(cudaMemcpyAsync(up.in.data, from[0], from.bytes, cudaMemcpyDefault, up.stream));
    CUDA(cudaMemcpyAsync(to[0], down.out.data, to.bytes, cudaMemcpyDefault, down.stream));
  });
}

int main(int argc, char **argv) {
  if (argc != 6) return std::fputs("expected WIDTH HEIGHT FORMAT WIDTH HEIGHT\n", stderr), 2;
  Picture in = {nullptr, std::atoi(argv[1]), std::atoi(argv[2]), 1},
          out = {nullptr, std::atoi(argv[4]), std::atoi(argv[5]),
                 std::strcmp(argv[3], "NV12") ? int(std::strlen(argv[3])) : 1};
  constexpr size_t large = 256 << 20;
  char *block;
  CUDA(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  CUDA(cudaMalloc(&block, 2 * large));
  Frames from(in.bytes(), true), to(out.bytes(), true);
  std::vector<Slot> slots;
  for (int i = 0; i < 4; i++) slots.emplace_back(in, out, from, to);
  double bus = std::min(copies(slots[0].in.data, from[0], from.bytes),
                        copies(to[0], slots[0].out.data, to.bytes)),
         copy = copies(block + large, block, large) * 2 * large / (from.bytes + to.bytes);
  std::printf("bus_fps=%.0f both_fps=%.0f copy_fps=%.0f p50_us=%.1f piped_fps=%.0f\n", bus,
              both_ways(slots, from, to), copy, latency(slots[0], from, to),
              piped(slots, from, to));
}
