//!tfcap 1
//!stage new_header
//!about Its header calls the helpers. It adds 1 to a if they are there.

#include "calls.cuh"

Color new_header(Color c, Place, Params) { return c + Color{0, 0, 0, one()}; }
