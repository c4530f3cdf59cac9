/* Every measured constant of copying, waiting and frames in flight. */
#pragma once

enum {
  /* Frames in flight: enough to keep both copy engines and the kernels busy while the host's threads
   * wake each other. Frames that are small, or stay on the device, take about as long as it takes to
   * hand one over. A long chain of small kernels mostly waits for itself, so more fit side by side. */
  DEPTH_ON_CPU = 2,
  DEPTH_FOR_BATCHES = 3, /* Each launch is long, and holds a frame of every camera. */
  DEPTH_USUAL = 4,
  DEPTH_FOR_QUICK_FRAMES = 8,
  DEPTH_FOR_LONG_CHAINS = 12,
  LONG_CHAIN_DISPATCHES = 8,

  /* Copies, in bytes. */
  /* Copying this much takes as long as the host's own work on a frame. */
  SMALL_FRAME_BYTES = 1 << 20,
  MOST_KERNEL_DOWNLOAD_BYTES = 3 << 19,   /* A copy engine is faster on more. */
  LEAST_ORDERED_DOWNLOAD_BYTES = 2 << 20, /* From here on, downloads wait for each other. */
  LEAST_CUT_BYTES = 128 << 10, /* Rows that save less are not worth a copy for each plane. */

  /* The copy kernel. A few blocks keep the bus full. Reads take more of them, because they wait for
   * an answer, but not where they would hold a copy engine up. */
  COPY_THREADS = 256,
  COPY_BLOCKS_BESIDE_ENGINE = 2,
  COPY_BLOCKS_WRITING = 4,
  COPY_BLOCKS_READING = 8,

  /* Waiting, in microseconds. */
  SHORTEST_SLEEP = 15,
  LONGEST_SPIN = 80,
  LONGEST_POLL_INTERVAL = 1000,
  AMPLE_BACKLOG = 120, /* With so much work behind a frame, seeing it late leaves the GPU no gap. */
  SHORTEST_PERIOD = 35, /* Frames that follow each other faster than this are not worth a nap. */
  BUSY_POLL_GAP = 5,    /* Between polls then, because each slows the thread that submits. */

  /* Timing a launch costs microseconds, so the first slot does it for one in so many of its own. */
  FRAMES_A_TIMED_ONE = 16,
};
