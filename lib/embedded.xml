<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/tfcap">
    <file>device/cpu/prelude.hpp</file>
    <file>filter/kernel/fused.cuh</file>
    <file>filter/kernel/layout.h</file>
    <file>filter/kernel/pack.cuh</file>
    <file>filter/kernel/samples.cuh</file>
    <file>filter/kernel/stage.cuh</file>
    <file>filter/kernel/unpack.cuh</file>
    <file>graph/integers.cuh</file>
    <file>include/tfcap/ranges.cuh</file>
    <file>stages/blur.cu</file>
    <file>stages/pixel.cu</file>
    <file>stages/scale.cu</file>
  </gresource>
</gresources>
