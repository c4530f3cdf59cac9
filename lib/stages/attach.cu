//!tfcap 1
//!stage attach
//!about Puts boxes on the output as analytics metadata, and any other array as a tensor, for the elements
//!about downstream. Its result is its input, and need not be used.
//!example histogram(16) | attach@exposure; in
//!kind attach
//!param text id = auto  # Of the tensor; by default this stage's label.
