#!/usr/bin/env bash
# Times tfcap against GStreamer's own CUDA elements on frames in system memory, and fails if it
# misses a target. Needs a GPU, and gstmeter on PATH.
set -euo pipefail
frames=${FRAMES:-3000}
missed=0

raw() { echo "video/x-raw,format=$1,width=$2,height=$3,framerate=0/1,pixel-aspect-ratio=1/1"; }
figure() { gstmeter "${@:2}" | grep -oP "$1=\K[0-9.]+"; }

# NAME INPUT OUTPUT GRAPH TARGET
workload() {
  local ours="tfcap backend=cuda graph=\"$4\"" plain queued fps latency peer_latency
  local peer='cudaupload ! cudaconvertscale ! cudadownload'
  plain=$(figure fps -n "$frames" "$2" "$peer" "$3")
  queued=$(figure fps -n "$frames" "$2" "${peer//!/! queue !}" "$3")
  fps=$(figure fps -n "$frames" "$2" "$ours" "$3")
  latency=$(figure p50_us -n 500 --lockstep "$2" "$ours" "$3")
  peer_latency=$(figure p50_us -n 500 --lockstep "$2" "$peer" "$3")
  awk -v name="$1" -v ours="$fps" -v peer=$((plain > queued ? plain : queued)) -v target="$5" \
    -v latency="$latency" -v peer_latency="$peer_latency" 'BEGIN {
      printf "%-10s %8d %8d %6.2fx %6s %10d %10d\n", name, ours, peer, ours / peer,
        target ? target "x" : "", latency, peer_latency
      exit ours / peer < target }' || missed=1
}

printf '%-10s %8s %8s %7s %6s %10s %10s\n' frames/s tfcap peer ratio target 'tfcap us' 'peer us'
workload convert "$(raw NV12 1920 1080)" "$(raw RGBA 1920 1080)" '' 1.5
workload letterbox "$(raw NV12 1920 1080)" "$(raw RGB 640 640)" 'scale(640, 640, fit=letterbox)' 3
workload downscale "$(raw NV12 3840 2160)" "$(raw NV12 1920 1080)" '' 3
workload small "$(raw NV12 640 360)" "$(raw RGBA 320 180)" '' 0
exit $missed
