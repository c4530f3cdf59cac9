/* The type of a value: all that is known, before any frame, of what one stage hands to another. */
#pragma once

#include "media/light.h"
#include "media/media.h"

/* How the frames that a value comes from were coded. When the value is packed again, it gets this
 * coding wherever the target media names none. */
typedef struct {
  const pixel_format *format; /* NULL if the frames were arrays. */
  tfcap_color_matrix matrix;
  tfcap_color_range range;
  tfcap_siting siting;
} color_coding;

/* Where a picture's pixels came from. */
typedef struct {
  bool shows_input;    /* The picture is made from an input port. */
  bool is_collage;     /* It shows the input in more than one way. */
  bool placed;         /* `transform` is known. */
  double transform[9]; /* Leads from the input's pixels to the picture's. */
  /* The step that `transform` starts from: an input, or a gathered batch or `crops`, which count as
   * inputs here. */
  int source;
} pixel_origin;

/* What is known of a value that is boxes. Boxes are an array of [lists, rows, 8], in which each row
 * is a BoxRow. */
typedef struct {
  int lists;                 /* 0 if the value is not boxes. */
  int source;                /* The input or grid step in whose pixels they are measured. */
  bool by_item;              /* There is a list for each item of `in`. */
  int ranks;                 /* For boxes from `top`, the classes per picture; else 0. */
  const char *const *labels; /* The names of the classes, or NULL. */
  int num_labels;
  int classes;          /* How many classes the model has, or 0 if that is not known. */
  const char *found_by; /* As in tfcap_attachment. */
} box_type;

typedef struct {
  int width, height; /* As a picture; 0 for an array that cannot be seen as one. */
  /* The layout of an array, or of a picture in a pixel format. It is all zeros for a picture that
   * exists only as computed colours. */
  media data;
  unsigned open; /* A bit for each dimension of `data` that follows the frame's size. */
  color_coding color;
  light light;
  double pixel_aspect; /* 0 for a picture that no stream has described. */
  tfcap_orientation orientation;
  bool interlaced;
  bool alternate;   /* Each launch gets only one field of the picture. */
  bool has_alpha;   /* Pixels may be transparent. */
  bool makes_alpha; /* A stage may have made pixels transparent. */
  int mosaic;       /* The Bayer pattern, while stages have only moved whole pixels; else 0. */
  pixel_origin origin;
  box_type boxes;
} value_type;

static inline bool type_is_array(const value_type *self) { return self->data.info.rank > 0; }

static inline bool type_is_boxes(const value_type *self) { return self->boxes.lists > 0; }
/* The number of rows in each list of boxes. */
static inline int type_count_rows(const value_type *self) { return (int)self->data.info.shape[1]; }

/* Sets the type's `data`, and from that its size and alpha. An array has a size only if it can be
 * seen as a picture. */
tfcap_status type_set_data(value_type *self, const tfcap_media *data);
/* The pixel format that suits the value best, or NULL if the value comes from arrays. */
const char *type_format(const value_type *self);
/* Completes a picture's media from the type. Colorimetry and pixel aspect are filled in only where
 * they are unset. Interlacing, orientation and peak are always the type's. */
void type_complete_media(const value_type *self, tfcap_media *picture);
/* Fails with "it takes TAKEN, and gets GIVEN". */
tfcap_status type_refuse(const value_type *given, const char *taken);
