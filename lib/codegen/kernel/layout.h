/* The parts of a kernel's arguments. The library fills them in as C, and kernels read them. */
#ifndef TFCAP_LAYOUT_H
#define TFCAP_LAYOUT_H

/* A frame, or one field of it, in its own pixel format. */
typedef struct {
  unsigned char *plane[3];
  unsigned stride[3];
  int aligned; /* Its rows start and end with a 32-bit word, and a plane is under 4 GiB. */
  int width, height;
  float site_x, site_y; /* Of the first chroma sample, in pixels from the first pixel's centre. */
  float matrix[3][4];   /* From code values to what stages see, or for an output the other way. */
  float opaque;         /* The highest code. A constant would take longer to pack with a colour. */
} SurfaceLayout;

/* Four floats a pixel, or fewer as stored.cuh has them. */
typedef struct {
  float *data;
  int pitch; /* Pixels from one row to the next. */
  int width, height;
} PictureLayout;

/* The picture that a stage is making. */
typedef struct {
  double time;
  int frame;
  int width, height;
  int step_x, step_y; /* The frame's pixels for each of these: 2 in subsampled chroma. */
  int fields, field;  /* 2 and then 0 or 1, when it is one field of an interlaced picture. */
  int rows;           /* Of both fields together. */
} FrameLayout;

typedef struct {
  const float *data; /* r, g, b and a spare, with red changing fastest. */
  int size;
  float low[3], high[3];
} CubeLayout;

typedef struct {
  float x, y, width, height;
} BoxLayout;

typedef struct {
  const BoxLayout *boxes;
  long long count;
} RegionsLayout;

/* A copy of rows. Without `from` they become zeros. */
typedef struct {
  unsigned char *to;
  const unsigned char *from;
  long long to_stride, from_stride, row_bytes, rows;
} RowsLayout;

typedef struct {
  RowsLayout planes[3];
} MoveLayout;

typedef struct {
  unsigned char *host, *device;
  unsigned long long bytes;
} SpanLayout;

typedef struct {
  SpanLayout spans[4];
  int to_host;
} FerryLayout;

enum { TFCAP_MOVE_BYTES_A_THREAD = 16, TFCAP_REDUCE_ROWS_A_THREAD = 8 };
/* The threads in a block of a fused kernel, the pixels in a patch, and the rows in a tile. */
enum {
  TFCAP_BLOCK_WIDTH = 32,
  TFCAP_BLOCK_HEIGHT = 8,
  TFCAP_PATCH_WIDTH = 4,
  TFCAP_PATCH_HEIGHT = 2,
  TFCAP_TILE_HEIGHT = 16
};

#endif
