// Copies up to four spans between pinned and device memory. The bus reaches its full speed only on
// whole lines of host memory, so a span is cut where those lines start, even if that is unaligned
// on the device.

constexpr int line_bytes = 128, chunks_a_thread = 4;

template <class Word> struct Chunk { Word words[sizeof(uint4) / sizeof(Word)]; };

// A thread asks for all of its chunks before it waits for one, because the host is microseconds away.
template <class To, class From>
__device__ void copy_chunks(To *to, const From *from, size_t count) {
  const size_t threads = gridDim.x * blockDim.x;
  for (size_t first = blockIdx.x * blockDim.x + threadIdx.x; first < count;
       first += chunks_a_thread * threads) {
    From held[chunks_a_thread];
#pragma unroll
    for (int k = 0; k < chunks_a_thread; k++)
      if (first + k * threads < count) held[k] = from[first + k * threads];
#pragma unroll
    for (int k = 0; k < chunks_a_thread; k++) {
      To chunk;
      if (first + k * threads >= count) break;
      memcpy(&chunk, &held[k], sizeof chunk);
      to[first + k * threads] = chunk;
    }
  }
}

// Device memory is read or written in words of this type.
template <class Word>
__device__ void copy_as(void *host, void *device, size_t count, bool to_host) {
  if (to_host)
    copy_chunks((uint4 *)host, (const Chunk<Word> *)device, count);
  else
    copy_chunks((Chunk<Word> *)device, (const uint4 *)host, count);
}

__global__ void tfcap_copy(const __grid_constant__ CopyLayout copy) {
  const SpanLayout &span = copy.spans[blockIdx.y];
  const size_t to_line = -size_t(span.host) % line_bytes, bytes = span.bytes;
  const size_t head = to_line < bytes ? to_line : bytes, count = (bytes - head) / sizeof(uint4);
  unsigned char *host = span.host + head, *device = span.device + head;
  if (size_t(device) % sizeof(uint4) == 0)
    copy_as<uint4>(host, device, count, copy.to_host);
  else if (size_t(device) % sizeof(unsigned) == 0)
    copy_as<unsigned>(host, device, count, copy.to_host);
  else
    copy_as<unsigned char>(host, device, count, copy.to_host);

  // The bytes at the two ends, 142 at most, are copied one each by the last threads.
  const size_t spare = (gridDim.x - blockIdx.x) * blockDim.x - 1 - threadIdx.x;
  const size_t at = spare < head ? spare : spare + count * sizeof(uint4);
  if (at >= bytes) return;
  if (copy.to_host)
    span.host[at] = span.device[at];
  else
    span.device[at] = span.host[at];
}
