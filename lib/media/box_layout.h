/* How boxes and their text lie in memory. The library reads this as C, and kernels as CUDA. */
#ifndef TFCAP_BOX_LAYOUT_H
#define TFCAP_BOX_LAYOUT_H

/* One row of an array of boxes. The rows in use come first, and the others are zeros. */
typedef struct {
  float x, y, width, height;
  float score, class_index, id;
  float count; /* How many rows of its list are in use. */
} BoxRow;

enum { TFCAP_MOST_CHOSEN_CLASSES = 31 };

/* The classes that a stage's `label` names. If there are none, the stage takes all classes. */
typedef struct {
  int count, classes[TFCAP_MOST_CHOSEN_CLASSES];
} ChosenLayout;

/* A box that has passed the threshold, while its list is sorted and thinned out. */
typedef struct __attribute__((aligned(16))) {
  float left, top, right, bottom;
  float score;
  int class_index, id;
  int rival; /* Only in `sorted`: an index into `found`, as suppress.cuh explains. */
} CandidateLayout;

/* One of the pictures that a model was given. */
typedef struct {
  float to_source[9];  /* To the crop instead, if it is one. Zeros for a missing picture. */
  float width, height; /* Of the source, or 0 if they are unknown. */
  float unused;
} ViewLayout;

/* The arguments of the kernels that decode. A ViewLayout follows for each picture, or one for all
 * of them. */
typedef struct {
  const void *values, *places; /* The model's outputs. */
  void *out;
  /* Each of these three has room for all candidates of all lists. */
  CandidateLayout *found, *sorted;
  int *rivals;              /* In the order of `found`. */
  const BoxRow *crops;      /* By picture, if those are crops: where each was cut out, */
  float crops_to_source[9]; /* and the way from there to the source. */
  float crop_width, crop_height;
  float width, height; /* Of the pictures, as the model got them. */
  int pictures, lists;
  int anchors, classes; /* For `argmax`, the anchors are the pixels. */
  int most;             /* How many rows each list has. */
  int ranks;            /* For `top`, the classes per picture. */
  float score, iou;
  int agnostic, softmax, is_interleaved;
  ChosenLayout chosen;
} DecodeLayout;

/* An outline, or the plate of a label. It is empty unless `right` is more than `left`. */
typedef struct {
  short left, top, right, bottom;
  int class_index;
  unsigned short order;  /* The index of its box in the list. */
  unsigned char percent; /* TFCAP_NO_SCORE if it shows no score. */
  unsigned char is_plate;
} MarkLayout;

/* One rendered word or number. It starts `offset` bytes into the table, and each of its rows has
 * `width` bytes of coverage. */
typedef struct {
  int offset, width;
} StripLayout;

/* The header of the table of text for `draw`. A StripLayout follows for each of the ten digits, the
 * scores from 0 to 100, a space and the names. */
typedef struct {
  int height, padding;
  int shows_names, num_names;
} TextLayout;

enum {
  TFCAP_FIRST_SCORE_STRIP = 10,
  TFCAP_SPACE_STRIP = 111,
  TFCAP_FIRST_NAME_STRIP = 112,
  TFCAP_NO_SCORE = 255,
};

/* The arguments of the kernels of place.cuh. */
typedef struct {
  const BoxRow *from;
  void *to;
  const TextLayout *text;
  float to_picture[9];
  float width, height; /* The size of the picture that the boxes are placed in. */
  float grow;
  int rows, most; /* The rows of `from`, and the most crops. */
  int ranks;      /* For boxes from `top`, the classes per picture; else 0. */
  int shows_scores;
  ChosenLayout chosen;
} PlaceLayout;

/* The threads of a block of those kernels, and of those that sort and suppress boxes. */
enum { TFCAP_BOX_THREADS = 256, TFCAP_SUPPRESSING_THREADS = 1024 };

#endif
