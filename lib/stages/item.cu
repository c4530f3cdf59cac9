//!tfcap 1
//!stage item
//!about One item of a batch, counted from 0. `x[i]` is short for `x | item(i)`. A single picture counts
//!about as a batch of one.
//!example tiles(80, 45) | item(1)
//!kind item
//!param int index in [0, 1023] structural  # Of the item.
