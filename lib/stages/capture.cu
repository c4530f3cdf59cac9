//!tfcap 1
//!stage capture
//!about Makes the calls of a shared library, such as to cuFFT, NPP or TensorRT, part of each frame's
//!about graph. The library exports the struct of `<tfcap/capture.h>`. It needs a GPU.
//!example capture('libspectrum.so', name=spectrum, format=float32, output=float32[count / 2 + 1])
//!kind capture
//!param text file  # The library's path.
//!param text name  # Of the struct that it exports.
//!param text args = auto  # Further buffers and numbers, as for `kernel`.
//!param text format = auto  # As for `kernel`.
//!param text output = auto  # As for `kernel`, or a list of arrays such as `[peaks=float32[8], found=int32[1]]`.
//!param text size = auto  # As for `kernel`.
//!param text options = auto  # Text that the library is given.
