//!tfcap 1
//!stage top
//!about The best classes from a classifier's output of [pictures, classes]. It gives them as boxes that
//!about cover each picture or crop, so that `draw` and `attach` take them.
//!example scale(224, 224) | tensor | model('resnet18.onnx') | top(5, labels='imagenet.txt') | draw
//!kind top
//!param int k = 1 in [1, 64] structural  # How many for each picture.
//!param text labels = auto  # A file with the name of a class on each line.
//!param bool softmax = true  # The model gives logits. False takes its numbers as the scores.
