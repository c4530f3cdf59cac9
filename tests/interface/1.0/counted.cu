//!tfcap 1
//!stage counted
//!kind reduce
//!array uint32[1]

__device__ void counted(Color, Totals &totals, Place, Params) { totals.add(0, 1); }
