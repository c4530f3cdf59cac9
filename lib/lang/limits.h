/* The limits of graph text and of stage files. docs/graph-text.md lists them. */
#pragma once

enum {
  MAX_ARGUMENTS = 256,
  MAX_INPUTS = 8,
  MAX_PASSES = 8,
  MAX_STAGES = 1024,
  MAX_TEXT_MEBIBYTES = 1,
};
