//!tfcap 1
//!stage model
//!about Runs a neural network inside each frame's graph: an ONNX file through ONNX Runtime, or a model that
//!about the application has given. Its result is the model's first output. If that result is called `m`,
//!about the others are `m.NAME` or `m.1`. Further inputs are given by their names, as in `mask=load('m.npy')`.
//!example scale(224, 224) | tensor | model('resnet18.onnx')
//!kind model
//!param text file  # The file's path in quotes, or without quotes the name of the application's model.
//!param bool capture = true structural  # False runs it between two launches, as one that cannot be captured is.
