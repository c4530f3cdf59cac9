#!/usr/bin/env bash
# Writes docs/stages.md and its pictures from the stage files: `make docs`. With --check, it only
# checks that the page is up to date and has its pictures.
set -euo pipefail
export LC_ALL=C.UTF-8
cd "$(dirname "$0")"
tool=${TFCAP_STAGES:-tfcap-stages}

page() {
  cat <<'TEXT'
# Stages

Made from the files in `lib/stages` by `make docs`. `tfcap-stages` lists the same on the command
line, and `tfcap-stages NAME` describes one. A **live** parameter may change on any frame; a
**structural** one rebuilds the filter. A colour is `0xRRGGBB`, `[r, g, b]` or `[r, g, b, a]`.
TEXT
  "$tool" --markdown
}

# NAME GRAPH. Of two frames, the second is kept.
picture() {
  env -C ../examples gst-launch-1.0 -q videotestsrc num-buffers=2 \
    ! video/x-raw,format=RGB,width=640,height=360 ! tfcap graph-file=../stages/before.graph \
    ! tfcap graph="$2" ! pngenc ! multifilesink location="../stages/$1.png"
}

if [[ ${1:-} == --check ]]; then
  page | diff ../stages.md -
  grep -oP 'stages/\K\w+\.png' ../stages.md | xargs ls >/dev/null
  exit
fi
page >../stages.md
picture before in
grep -oP 'after\]\(stages/\K\w+' ../stages.md | while read -r name; do
  picture "$name" "$("$tool" "$name" | sed -n 's/^Example: //p')"
done
