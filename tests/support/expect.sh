#!/usr/bin/env bash
# expect.sh PATTERN PROGRAM...: the program succeeds, and its output matches the glob. If it finds no
# GPU, that is a skip, or a failure under TFCAP_REQUIRE_GPU=1.
output=$("${@:2}" 2>&1)
status=$?
echo "$output"
if ((status != 0)) && [[ $output == 'no CUDA GPU is usable'* && ${TFCAP_REQUIRE_GPU:-} != 1 ]]; then
  exit 77
fi
# shellcheck disable=SC2053
((status == 0)) && [[ $output == $1 ]]
