// Copies or clears up to four planes. Unlike CUDA's own pitched copies and memsets, a kernel's node
// can be given any new size, or be disabled.

__global__ void tfcap_move(const __grid_constant__ MoveLayout move) {
  const RowsLayout &plane = move.planes[blockIdx.z];
  const long long start =
      (blockIdx.x * (long long)blockDim.x + threadIdx.x) * TFCAP_MOVE_BYTES_A_THREAD;
  if (start >= plane.row_bytes || blockIdx.y >= plane.rows) return;
  if (blockIdx.y < 64 && move.spared_rows >> blockIdx.y & 1) return;
  unsigned char *to = plane.to + blockIdx.y * plane.to_stride + start;
  const unsigned char *from =
      plane.from ? plane.from + blockIdx.y * plane.from_stride + start : nullptr;
  const long long left = plane.row_bytes - start;
  if (left >= TFCAP_MOVE_BYTES_A_THREAD && (size_t(to) | size_t(from)) % sizeof(uint4) == 0)
    *reinterpret_cast<uint4 *>(to) = from ? *reinterpret_cast<const uint4 *>(from) : uint4{};
  else
    for (int i = 0; i < TFCAP_MOVE_BYTES_A_THREAD && i < left; i++) to[i] = from ? from[i] : 0;
}
