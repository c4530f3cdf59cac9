// bench-npp: frames a second of the NPP calls that do what video.py has tfcap do in CUDA memory.
#include "timing.hpp"

#include <npp.h>

#include <cmath>

#define NPP(call)                                                  \
  do {                                                             \
    if (NppStatus status = (call)) {                               \
      std::fprintf(stderr, "%s: status %d\n", #call, int(status)); \
      std::exit(2);                                                \
    }                                                              \
  } while (0)

static NppStreamContext default_stream() {
  cudaDeviceProp gpu;
  CUDA(cudaGetDeviceProperties(&gpu, 0));
  NppStreamContext context = {};
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  return context;
}

template <class T> static T *scratch(size_t count) {
  T *data;
  CUDA(cudaMalloc(&data, (count + 1) * sizeof(T)));
  CUDA(cudaMemset(data, 0, count * sizeof(T)));
  return data;
}

// The bars are drawn once, and not for each frame.
static double tensor(NppStreamContext on) {
  constexpr int width = 1920, height = 1080, side = 640, inner = 360, row = 3 * side;
  const float gain[] = {1 / 58.395f, 1 / 57.12f, 1 / 57.375f}, bias[] = {-2.118f, -2.036f, -1.804f};
  Frames in(width * height * 3 / 2), out(sizeof(float) * row * side);
  Npp8u *rgb = scratch<Npp8u>(3 * width * height), *boxed = scratch<Npp8u>(row * side);
  float *floats = scratch<float>(row * side);
  return rate(200, [&](int i) {
    const Npp8u *nv12[] = {in[i], in[i] + width * height};
    float *first = (float *)out[i],
          *planes[] = {first, first + side * side, first + 2 * side * side};
    NPP(nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(nv12, width, rgb, 3 * width, {width, height}, on));
    NPP(nppiResize_8u_C3R_Ctx(rgb, 3 * width, {width, height}, {0, 0, width, height},
                              boxed + (side - inner) / 2 * row, row, {side, inner},
                              {0, 0, side, inner}, NPPI_INTER_LINEAR, on));
    NPP(nppiConvert_8u32f_C3R_Ctx(boxed, row, floats, 4 * row, {side, side}, on));
    NPP(nppiMulC_32f_C3IR_Ctx(gain, floats, 4 * row, {side, side}, on));
    NPP(nppiAddC_32f_C3IR_Ctx(bias, floats, 4 * row, {side, side}, on));
    NPP(nppiCopy_32f_C3P3R_Ctx(floats, 4 * row, planes, 4 * side, {side, side}, on));
  });
}

constexpr NppiSize uhd = {3840, 2160};
constexpr int stride = 4 * uhd.width;

static double blur(const Frames &in, const Frames &out, NppStreamContext on) {
  constexpr int sigma = 2, radius = 3 * sigma, taps = 2 * radius + 1;
  float weights[taps], sum = 0, *on_device = scratch<float>(taps);
  for (int d = -radius; d <= radius; d++)
    sum += weights[radius + d] = std::exp(-0.5f * d * d / (sigma * sigma));
  for (float &weight : weights) weight /= sum;
  CUDA(cudaMemcpy(on_device, weights, sizeof weights, cudaMemcpyDefault));
  return rate(50, [&](int i) {
    NPP(nppiFilterGaussAdvancedBorder_8u_C4R_Ctx(in[i], stride, uhd, {0, 0}, out[i], stride, uhd,
                                                 taps, on_device, NPP_BORDER_REPLICATE, on));
  });
}

static double median(const Frames &in, const Frames &out, NppStreamContext on) {
  Npp32u bytes = 0;
  NPP(nppiFilterMedianBorderGetBufferSize_8u_C4R_Ctx(uhd, {3, 3}, &bytes, NPP_BORDER_REPLICATE,
                                                     on));
  Npp8u *buffer = scratch<Npp8u>(bytes);
  return rate(50, [&](int i) {
    NPP(nppiFilterMedianBorder_8u_C4R_Ctx(in[i], stride, uhd, {0, 0}, out[i], stride, uhd, {3, 3},
                                          {1, 1}, buffer, NPP_BORDER_REPLICATE, on));
  });
}

// NPP has the magnitude for one plane at a time, and gives it in 16 bits.
static double sobel(NppStreamContext on) {
  Frames in(uhd.width * uhd.height), out(2 * in.bytes);
  double planes = rate(150, [&](int i) {
    NPP(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
        in[i], uhd.width, uhd, {0, 0}, nullptr, 0, nullptr, 0, (Npp16s *)out[i], 2 * uhd.width,
        nullptr, 0, uhd, NPP_MASK_SIZE_3_X_3, nppiNormL2, NPP_BORDER_REPLICATE, on));
  });
  return planes / 3;
}

static double halve(const Frames &in, const Frames &out, int method, NppStreamContext on) {
  constexpr NppiSize half = {uhd.width / 2, uhd.height / 2};
  return rate(50, [&](int i) {
    NPP(nppiResize_8u_C4R_Ctx(in[i], stride, uhd, {0, 0, uhd.width, uhd.height}, out[i], stride / 2,
                              half, {0, 0, half.width, half.height}, method, on));
  });
}

int main() {
  NppStreamContext on = default_stream();
  Frames in(stride * uhd.height), out(in.bytes);
  std::printf("tensor=%.0f\n", tensor(on));
  std::printf("bicubic=%.0f\n", halve(in, out, NPPI_INTER_CUBIC, on));
  std::printf("lanczos=%.0f\n", halve(in, out, NPPI_INTER_LANCZOS, on));
  std::printf("blur=%.0f\n", blur(in, out, on));
  std::printf("median=%.0f\n", median(in, out, on));
  std::printf("sobel=%.0f\n", sobel(on));
}
