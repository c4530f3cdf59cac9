# For the Python module, the PyTorch example, their tests and their linters.
name: tfcap-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - meson-python
  - nanobind
  - pytest
  - pygobject
  - gstreamer=1.28
  - gst-plugins-base
  - gst-plugins-bad
  - gst-plugins-ugly
  - gst-libav
  - pytorch-cpu
  - torchvision
  - nomkl
  - numpy
  - ruff
  - mypy
