//!tfcap 1
//!stage state
//!about An array that a `kernel` or `capture` may change, and that lasts from frame to frame. It is
//!about zeros on the first frame, and after a flush, a discontinuity, new caps or a new graph. Its users
//!about run in the order of the frames, and within one in the order of the text.
//!example kernel('fir.cu', format=float32, grid=count / 256 + 1, args=[in, out, i32(count), taps=load('lowpass.npy'), i32(taps.count), state(float32[2, 1024]), i32(frame)])
//!kind state
//!param text array  # Its type and shape, such as `float32[127]`.
