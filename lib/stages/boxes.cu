//!tfcap 1
//!stage boxes
//!about This frame's regions of interest as boxes, for `crops` and `draw`. In the element those are the
//!about objects and regions in the buffer's metadata.
//!example draw(in, boxes(label='face'))
//!kind boxes
//!param regions label  # Of the regions to take; by default all.
//!param text labels = auto  # A file with a label on each line, which gives the regions of that label their class.
//!param int max = 100 in [1, 65536] structural  # The most boxes of one picture. Of more, those with the best scores stay.
