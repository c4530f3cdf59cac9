/* The parts of a kernel's arguments. The library fills them in as C, and kernels read them. */
#ifndef TFCAP_LAYOUT_H
#define TFCAP_LAYOUT_H

/* A frame, or one field of it, in its own pixel format. */
typedef struct {
  unsigned char *plane[4];
  unsigned stride[4];
  int row_bytes[4];
  int alignment; /* 16, 4 or 1: each row starts at a multiple of so many bytes. */
  int width, height;
  float site_y; /* The place of the first chroma row, in pixels below the first pixel's centre. */
  float matrix[3][4]; /* From code values to R'G'B', or for an output the other way. */
  float levels[3][2]; /* Likewise a factor and an offset, for Y'CbCr that stays Y'CbCr. */
  float opaque; /* Alpha's highest code. A constant would take longer to pack with a colour. */
} SurfaceLayout;

/* What Cb and Cr add to Y' to make R'G'B'. */
typedef struct {
  float red_cr, green_cb, green_cr, blue_cb;
} MatrixLayout;

/* Two chroma grids. Each array has the horizontal value, then the vertical one. */
typedef struct {
  int to_sub[2], from_sub[2];
  float to_site[2], from_site[2];
} GridsLayout;

/* A picture of floats, in one of the layouts of stored.cuh. */
typedef struct {
  float *data;
  int pitch; /* Pixels from one row to the next, a multiple of 4. */
  int width, height;
} PictureLayout;

/* An array that is an input of a stage. Its dimensions go from the slowest to the fastest. */
typedef struct {
  const void *elements;
  long long count;
  long long shape[8];
} ArrayInputLayout;

/* The picture that a stage is making. */
typedef struct {
  double time;
  int frame;
  int width, height;
  int step_x, step_y; /* Frame pixels per pixel here: 2 in subsampled chroma. */
  /* For one field of an interlaced picture, `fields` is 2 and `field` is 0 or 1. */
  int fields, field;
  int rows; /* The rows of both fields together. */
} FrameLayout;

/* The memory that a filter reads, as up to four planes of samples of one type. */
typedef struct {
  const unsigned char *plane[4];
  unsigned stride[4];
} PlanesLayout;

/* A filter with tables of weights. Each array has the horizontal value, then the vertical one. */
typedef struct {
  void *tables[2];
  void *between;   /* The result of the vertical step if that has a kernel of its own, or NULL. */
  int capacity[2]; /* The most taps that a table has room for. */
  int tiles[2];    /* How many tiles cover the result. */
  int split[2];    /* With `between`: how many threads share one sum. */
  int source[2];   /* The size of the filter's input. */
  /* `count` tiles from `first` on have the same table, except that each one's taps lie `step`
   * further on. */
  struct {
    int first, count, step;
  } alike[2];
} FilterLayout;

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

/* The overlays of a frame start with one of these for each, and their pixels follow. */
typedef struct {
  short x, y;
  unsigned short width, height;
  unsigned long long offset; /* Where its first pixel is, in words from the start of the list. */
} OverlayLayout;

/* The blocks that an item of a batch has work for. In a kernel's table, it follows the item's arguments. */
typedef struct {
  unsigned x, y;
} BlocksLayout;

/* A copy of rows. Without `from` they become zeros. */
typedef struct {
  unsigned char *to;
  const unsigned char *from;
  long long to_stride, from_stride, row_bytes, rows;
} RowsLayout;

typedef struct {
  RowsLayout planes[4];
  unsigned long long spared_rows; /* A bit for each of the first 64 rows that is left as it is. */
} MoveLayout;

typedef struct {
  unsigned char *host, *device;
  unsigned long long bytes;
} SpanLayout;

typedef struct {
  SpanLayout spans[4];
  int to_host;
} CopyLayout;

enum { TFCAP_MOVE_BYTES_A_THREAD = 16 };
/* The most threads in a block of a generated kernel, and the pixels in a patch. */
enum { TFCAP_MOST_THREADS = 256, TFCAP_PATCH_WIDTH = 4, TFCAP_PATCH_HEIGHT = 2 };
/* A block of the kernel that runs only a filter's first step makes this many groups of four
 * rows. */
enum { TFCAP_QUADS_A_BLOCK = 8 };
/* The most regions that a block keeps a list of. */
enum { TFCAP_NEAR_BOXES = 63 };

#endif
