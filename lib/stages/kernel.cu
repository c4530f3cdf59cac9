//!tfcap 1
//!stage kernel
//!about Runs a `__global__` kernel that was written without tfcap in mind, from source, PTX, a cubin
//!about or a fatbin. Arguments that have names are live parameters. The page on your own CUDA has the
//!about details.
//!example kernel('emboss.cu', name=emboss, format=RGBA, args=[in, out, i32(width), i32(height), usize(in.pitch), gain=f32(2)])
//!kind foreign
//!param text file  # The file's path.
//!param text name = auto  # The kernel's plain name, unless the file has only one.
//!param text args  # `in`, `out`, `inout`, other results, and typed numbers such as `i32(width)`.
//!param text format = auto  # How it takes its input: a pixel format (by default RGBA) or an array type.
//!param text output = auto  # A pixel format, or an array such as `float32[count / 4]`; by default as its input.
//!param text size = auto  # `[WIDTH, HEIGHT]` of a picture that it gives; by default its input's.
//!param text grid = auto  # Blocks; by default enough for a thread on each pixel or element.
//!param text block = auto  # Threads; by default `[16, 16]` for pictures and 256 for arrays.
//!param text shared = auto  # Bytes of dynamic shared memory.
//!param text options = auto  # For NVRTC, such as `'-DTILE=16 --use_fast_math'`.
