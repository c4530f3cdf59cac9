# For the PyTorch example, its test and their linters.
name: tfcap-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pygobject
  - gstreamer=1.28
  - gst-plugins-base
  - gst-plugins-bad
  - gst-plugins-ugly
  - gst-libav
  - pytorch-cpu
  - nomkl
  - numpy
  - ruff
  - mypy
