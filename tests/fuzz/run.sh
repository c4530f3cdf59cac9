#!/usr/bin/env bash
# run.sh [SECONDS]: fuzzes the parsers under ASan and UBSan, in build-fuzz/. Needs clang.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
CC=clang CFLAGS='-fsanitize=fuzzer-no-link -fsanitize=float-cast-overflow -fno-sanitize-recover=all' \
  meson setup build-fuzz -Dplugin=disabled -Dtests=true -Db_sanitize=address,undefined -Db_lundef=false
meson compile -C build-fuzz fuzz-parsers
mkdir -p build-fuzz/corpus
cd build-fuzz
for file in "$root"/lib/stages/*.cu; do
  { printf s; grep '^//!' "$file"; } >"corpus/stage-${file##*/}"
  sed -n 's,^//!example ,g,p' "$file" >"corpus/graph-${file##*/}"
done
{ printf c; cat "$root/docs/examples/warm.cube"; echo 'DOMAIN_MIN 0 0 0'; } >corpus/cube
cp "$root"/docs/examples/{*.cu,*.npy,*.png,*.cube} .
for file in emboss fir spectrum; do
  { printf k; cat $file.cu; } >corpus/cuda-$file
  { printf g; cat "$root/docs/examples/$file.graph"; } >corpus/graph-$file
done
{ printf s; grep '^//!' exposure.cu; } >corpus/stage-exposure
printf 'ga = mix(previous(a) | blur(1), gray, 0.2); a | clahe(2)' >corpus/graph-feedback
printf 'ginput b; output t = deinterlace | mean | report; overlay(b, in[1] | scale(in[0].width / 2))' >corpus/graph-ports
printf 'gd = deinterlace; a = mix(d, previous(a)); output p = a[2] | history(2) | tensor; a | grid' >corpus/graph-batch
{ printf n; cat lowpass.npy; } >corpus/npy
printf 'cLUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\nLUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\n0 0 0\n1 1 1\n' >corpus/shaper
{ printf p; cat logo.png; } >corpus/picture
printf 'eMM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0' >corpus/exif
printf m_ZN2fx1kI6uchar4Lb1ELin3EEEvPT_ >corpus/symbol
tests/fuzz-parsers corpus -max_total_time="${1:-60}" -max_len=4096 -timeout=5
