#!/usr/bin/env bash
# run.sh [SECONDS]: fuzzes the parsers under ASan and UBSan, in build-fuzz/. Needs clang.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
CC=clang CFLAGS='-fsanitize=fuzzer-no-link -fsanitize=float-cast-overflow -fno-sanitize-recover=all' \
  meson setup build-fuzz -Dplugin=disabled -Db_sanitize=address,undefined -Db_lundef=false
meson compile -C build-fuzz fuzz-parsers
mkdir -p build-fuzz/corpus
cd build-fuzz
for file in "$root"/lib/stages/*.cu; do
  { printf s; grep '^//!' "$file"; } >"corpus/stage-${file##*/}"
  sed -n 's,^//!example ,g,p' "$file" >"corpus/graph-${file##*/}"
done
{ printf c; cat "$root/docs/examples/warm.cube"; echo 'DOMAIN_MIN 0 0 0'; } >corpus/cube
tests/fuzz-parsers corpus -max_total_time="${1:-60}" -max_len=4096 -timeout=5
