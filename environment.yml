name: tfcap
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - meson
  - pkg-config
  - glib
  - libpng
  - libjpeg-turbo
  - pango
  - onnxruntime-cpp=*=*cpu
  - gstreamer=1.28
  - gst-plugins-base
  - gst-plugins-good
  - gst-plugins-bad
  - gst-libav
  # GStreamer's pkg-config files ask for these.
  - zlib
  - expat
  - libgl-devel
  - libegl-devel
  - cuda-version=13.0
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - cuda-nvcc
  - libcublas-dev
  - libcufft-dev
  - libnpp-dev
