/* The type of a value: all that is known, before any frame, of what one stage hands to another. */
#pragma once

#include "media/light.h"
#include "media/media.h"

/* How the frames that a value comes from were coded. A picture that is packed again gets the same,
 * as far as its own media leaves it open. */
typedef struct {
  const pixel_format *format; /* NULL if they were arrays. */
  tfcap_color_matrix matrix;
  tfcap_color_range range;
  tfcap_siting siting;
} color_coding;

/* Where a picture's pixels came from. */
typedef struct {
  bool shows_input;    /* It is made from an input port, */
  bool is_collage;     /* and shows that in more than one way. */
  bool placed;         /* It is known where the input's pixels have gone: */
  double transform[9]; /* by this matrix. */
  int source; /* The step of that input, or one that has gathered a batch and counts as an input. */
} pixel_origin;

/* What is known of boxes. They are an array of [lists, most, 8], whose rows are BoxRow. */
typedef struct {
  int lists;                 /* 0 for any other value. */
  int source;                /* The step in whose pixels they are: an input or a grid. */
  bool by_item;              /* There is a list for each item of `in`. */
  int ranks;                 /* If they are from `top`, its classes for each picture; else 0. */
  const char *const *labels; /* The names of the classes, or NULL. */
  int num_labels;
  int classes;          /* How many the model has, or 0 if that is not known. */
  const char *found_by; /* As in tfcap_attachment. */
} box_type;

typedef struct {
  int width, height; /* As a picture; 0 for an array that cannot be seen as one. */
  media data;        /* Of an array, or a picture in a pixel format. Zeros for mere colours. */
  unsigned open;     /* A bit for each dimension of `data` that follows the frame's size. */
  color_coding color;
  light light;
  double pixel_aspect; /* 0 for a picture that no stream has described. */
  tfcap_orientation orientation;
  bool interlaced;
  bool alternate;   /* Each launch has only one of its fields. */
  bool has_alpha;   /* Pixels may be transparent, */
  bool makes_alpha; /* and a stage may have made them so. */
  int mosaic;       /* Its Bayer pattern, as long as the stages have only moved whole pixels. */
  pixel_origin origin;
  box_type boxes;
} value_type;

static inline bool type_is_array(const value_type *self) { return self->data.info.rank > 0; }

static inline bool type_is_boxes(const value_type *self) { return self->boxes.lists > 0; }
/* Of one list of boxes. */
static inline int type_count_rows(const value_type *self) { return (int)self->data.info.shape[1]; }

/* Completes `data`, and finds the picture that an array can be seen as. */
tfcap_status type_set_data(value_type *self, const tfcap_media *data);
/* The pixel format that suits it best, or NULL if it comes from arrays. */
const char *type_format(const value_type *self);
/* Gives what a picture's media leaves open the type's colorimetry, and gives it the type's fields. */
void type_complete_media(const value_type *self, tfcap_media *picture);
/* Fails, and says that a stage takes `taken` and gets this. */
tfcap_status type_refuse(const value_type *given, const char *taken);
