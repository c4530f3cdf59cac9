# For export.py, and for the test that holds tfcap against these libraries.
name: tfcap-models
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu
  - torchvision
  - transformers
  - timm
  - onnx
  - onnxscript
  - onnxruntime=*=*cpu
  - pillow
  - scikit-image
