// Hands a flag to the conditional node of an `if` or a `while`. Without a flag, the task is
// switched off.
#ifdef __CUDACC__
extern "C" __device__ __cudart_builtin__ void cudaGraphSetConditional(unsigned long long condition,
                                                                      unsigned value);
#else
inline void cudaGraphSetConditional(unsigned long long condition, unsigned value) {
  *(unsigned *)condition = value;
}
#endif

__global__ void tfcap_condition(unsigned long long condition, const volatile int *flag) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // This kernel may be at the end of a programmatic edge.
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  cudaGraphSetConditional(condition, flag && *flag != 0);
}
