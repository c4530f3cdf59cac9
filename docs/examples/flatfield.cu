//!tfcap 1
//!stage flatfield
//!about Evens out the lighting: divides by a picture of an even surface, whose mean is 1.
//!example flatfield(in, blur(9))
//!inputs in, flat

__device__ Color flatfield(Color c, Color flat, Place, Params) { return with_alpha(c / flat, c); }
