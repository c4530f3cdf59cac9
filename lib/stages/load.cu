//!tfcap 1
//!stage load
//!about The array in a .npy file, or the pixels of a picture file. Where a picture is expected, an
//!about array of [height, width] is grey, and one of [height, width, channels] has r, g, b and a as far
//!about as it has channels; uint8 and uint16 are scaled to 0 to 1.
//!example overlay(in, load('logo.png'), x=8, y=8)
//!kind load
//!param text file  # The file's path.
//!param text orient = false  # `true` turns a picture upright, as its Exif orientation says.
