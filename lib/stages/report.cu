//!tfcap 1
//!stage report
//!about Hands an array to the application with each frame, under this stage's label. Its result is
//!about its input, and need not be used.
//!example gray | sobel | mean | report@focus; in
//!kind report
