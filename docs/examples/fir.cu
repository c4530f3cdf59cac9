// An FIR filter of up to 1,025 taps, for one channel. `history` holds the latest samples twice:
// each buffer reads one half, and writes the other for the next.
const int KEPT = 1024;

__global__ void fir(const float *in, float *out, int count, const float *taps, int num_taps,
                    float *history, int frame) {
  const float *before = history + frame % 2 * KEPT;
  float *after = history + (1 - frame % 2) * KEPT;
  auto sample = [=](int i) { return i >= 0 ? in[i] : before[KEPT + i]; };
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = i; k < KEPT; k += gridDim.x * blockDim.x) after[k] = sample(count - KEPT + k);
  if (i >= count) return;
  float sum = 0;
  for (int k = 0; k < num_taps; k++) sum += taps[k] * sample(i - k);
  out[i] = sum;
}
