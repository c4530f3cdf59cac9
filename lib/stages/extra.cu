//!tfcap 1
//!stage extra
//!about The array that each frame brings along under this stage's label, for programs that use
//!about `<tfcap/filter.h>`.
//!example mix(in, extra@tint(float32[1, 1, 3]) | scale(160, 90))
//!kind extra
//!param text array  # Its type and shape, such as `float32[3]`.
