//!tfcap 1
//!stage detections
//!about Decodes a detector's output into boxes in the source's pixels, the best first. Of boxes that
//!about overlap, it keeps the best one (non-maximum suppression).
//!example scale(640, 640, fit=letterbox) | tensor | model('yolo.onnx') | detections(yolo, score=0.4) | draw
//!kind detections
//!inputs in, places
//!param enum layout in [yolo, rows, detr] structural  # How the model gives them. Only `detr` has `places`, by default the model's second output.
//!param float score = 0.25 in [0, 1]  # A box needs more than this.
//!param float iou = 0.5 in [0, 1]  # A box goes if its intersection over union with a better one is more than this. For `detr` the default is 1, which keeps all.
//!param text labels = auto  # A file with the name of a class on each line.
//!param regions label  # Of the boxes to keep; by default all. Other boxes then do not count towards `max`.
//!param int max = 100 in [1, 65536] structural  # The most boxes of one picture.
//!param bool agnostic = false  # Boxes of different classes suppress each other too.
