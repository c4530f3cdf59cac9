// A program for nvcc, which knows nothing of tfcap. emboss.graph runs its kernel as it is.
#include <cuda_runtime.h>
#include <stdint.h>

#include <cstdio>
#include <vector>

#define TILE 16

namespace effects {

__device__ inline uint8_t saturate(float value) {
  return uint8_t(fminf(fmaxf(value + 0.5f, 0), 255));
}

__global__ void emboss(const uchar4 *in, uchar4 *out, int width, int height, size_t in_pitch,
                       float gain) {
  __shared__ uchar4 tile[TILE + 2][TILE + 2];
  const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int i = threadIdx.y * TILE + threadIdx.x; i < (TILE + 2) * (TILE + 2); i += TILE * TILE) {
    const int x = min(max(left + i % (TILE + 2) - 1, 0), width - 1);
    const int y = min(max(top + i / (TILE + 2) - 1, 0), height - 1);
    tile[i / (TILE + 2)][i % (TILE + 2)] = in[y * (in_pitch / sizeof *in) + x];
  }
  __syncthreads();

  const int x = left + threadIdx.x, y = top + threadIdx.y;
  const uchar4 a = tile[threadIdx.y][threadIdx.x], b = tile[threadIdx.y + 2][threadIdx.x + 2];
  if (x < width && y < height)
    out[y * width + x] =
        make_uchar4(saturate(128 + gain * (b.x - a.x)), saturate(128 + gain * (b.y - a.y)),
                    saturate(128 + gain * (b.z - a.z)), 255);
}

void launch(const uchar4 *in, uchar4 *out, int width, int height, cudaStream_t stream = nullptr) {
  dim3 block(TILE, TILE), grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE);
  emboss<<<grid, block, 0, stream>>>(in, out, width, height, width * sizeof *in, 2);
}

} // namespace effects

int main() {
  std::vector<uchar4> pixels(64 * 64);
  uchar4 *both = nullptr;
  cudaMalloc(&both, 2 * pixels.size() * sizeof *both);
  cudaMemset(both, 0, pixels.size() * sizeof *both);
  effects::launch(both, both + pixels.size(), 64, 64);
  cudaError_t error = cudaMemcpy(pixels.data(), both + pixels.size(), pixels.size() * sizeof *both,
                                 cudaMemcpyDeviceToHost);
  std::printf("%s: %d\n", cudaGetErrorString(error), pixels[0].x);
  return error != cudaSuccess;
}
