//!tfcap 1
//!stage argmax
//!about The best class of each pixel, from a segmentation model's output for up to 256 classes. For one
//!about picture that is uint8[height, width], which `palette` can colour, and for several uint8[pictures,
//!about height, width]. Of equal scores the first wins.
//!example tensor | argmax | palette
//!kind argmax
//!param enum layout = nchw in [nchw, nhwc] structural  # Of its input, as for `tensor`.
