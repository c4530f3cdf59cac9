/* Every measured constant of copying, waiting and frames in flight. */
#pragma once

enum {
  /* Frames in flight: enough to keep both copy engines and the kernels busy while the host's
   * threads wake each other. Frames that are small, or stay on the device, need more, because each
   * takes only about as long as passing it between threads. A long chain of small kernels leaves
   * most of the GPU idle, so yet more fit side by side. */
  DEPTH_ON_CPU = 2,
  DEPTH_FOR_BATCHES = 3, /* Each launch is long, and holds a frame of every camera. */
  DEPTH_USUAL = 4,
  DEPTH_FOR_QUICK_FRAMES = 8,
  DEPTH_FOR_LONG_CHAINS = 12,
  LONG_CHAIN_DISPATCHES = 8,

  /* Copies, in bytes. */
  /* Copying this much takes as long as the host's own work on a frame. */
  SMALL_FRAME_BYTES = 1 << 20,
  MOST_KERNEL_DOWNLOAD_BYTES = 3 << 19,   /* Above this, a copy engine is faster. */
  LEAST_ORDERED_DOWNLOAD_BYTES = 2 << 20, /* From here on, downloads wait for each other. */
  /* Leaving out rows takes a copy for each plane, which only pays if it saves this much. */
  LEAST_CUT_BYTES = 128 << 10,

  /* The copy kernel. A few blocks keep the bus full. Reading takes more blocks than writing,
   * because a read waits for its answer. Beside a copy engine it takes fewer, so as not to hold the
   * engine up. */
  COPY_THREADS = 256,
  COPY_BLOCKS_BESIDE_ENGINE = 2,
  COPY_BLOCKS_WRITING = 4,
  COPY_BLOCKS_READING = 8,

  /* Waiting, in microseconds. */
  SHORTEST_SLEEP = 15,
  LONGEST_SPIN = 80,
  LONGEST_POLL_INTERVAL = 1000,
  /* With this much work queued after a frame, noticing its end late does not leave the GPU idle. */
  AMPLE_BACKLOG = 120,
  SHORTEST_PERIOD = 35, /* Frames that follow each other faster than this are not worth a nap. */
  /* The gap between polls for such frames, because each poll slows the thread that submits. */
  BUSY_POLL_GAP = 5,

  /* Timing a launch costs microseconds, so only the first slot does it, for one in this many of its
   * frames. */
  FRAMES_A_TIMED_ONE = 16,
};
