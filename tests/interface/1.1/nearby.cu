//!tfcap 1
//!stage nearby
//!param regions label
//!near

__device__ bool near(BoxLayout box, BoxLayout area, Params) { return box.x < area.x + area.width; }

__device__ Color nearby(Color c, Place, Params p) { return c + p.label.count; }
