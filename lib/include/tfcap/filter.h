/* Filters: graph text, run on frames with one launch of a CUDA graph each.
 *
 * Parse the text into a program, make a filter from it for one kind of input and output, then
 * submit frames and receive them. device.h has the conventions. */
#ifndef TFCAP_FILTER_H
#define TFCAP_FILTER_H

#include <tfcap/tfcap.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TFCAP_MAX_SIDE 16384
#define TFCAP_MAX_FRAMES_IN_FLIGHT 16
#define TFCAP_MAX_PLANES 4
#define TFCAP_MAX_RANK 8
#define TFCAP_MAX_PARAM_VALUES 1024
#define TFCAP_MAX_INPUTS 64   /* The items of `in` and the named inputs together. */
#define TFCAP_MAX_OUTPUTS 16  /* With the main one. */
#define TFCAP_MAX_ITEMS 1024  /* In a batch that a stage makes. */
#define TFCAP_MAX_BOXES 65536 /* In one list. */

/* Media: what a frame holds */

/* The defaults are GStreamer's: BT.709 with left siting for Y'CbCr above 576 rows, and otherwise
 * BT.601 with centre siting. Y'CbCr has limited range, and the rest full range. */
typedef enum tfcap_color_matrix {
  TFCAP_MATRIX_DEFAULT = 0,
  TFCAP_MATRIX_BT601 = 1,
  TFCAP_MATRIX_BT709 = 2,
  TFCAP_MATRIX_BT2020 = 3,
  TFCAP_MATRIX_FCC = 4,
  TFCAP_MATRIX_SMPTE240M = 5,
} tfcap_color_matrix;

typedef enum tfcap_color_range {
  TFCAP_RANGE_DEFAULT = 0,
  TFCAP_RANGE_LIMITED = 1,
  TFCAP_RANGE_FULL = 2,
} tfcap_color_range;

/* Where a chroma sample lies among the pixels that it covers. */
typedef enum tfcap_siting {
  TFCAP_SITING_DEFAULT = 0,
  TFCAP_SITING_CENTER = 1,
  TFCAP_SITING_LEFT = 2,
  TFCAP_SITING_TOP = 3,
  TFCAP_SITING_TOP_LEFT = 4,
} tfcap_siting;

/* How values become light. The default is BT709 for Y'CbCr, and SRGB for the rest. */
typedef enum tfcap_transfer {
  TFCAP_TRANSFER_DEFAULT = 0,
  TFCAP_TRANSFER_BT709 = 1, /* Also that of BT.601 and BT.2020: a display's gamma of 2.4. */
  TFCAP_TRANSFER_SRGB = 2,
  TFCAP_TRANSFER_GAMMA18 = 3,
  TFCAP_TRANSFER_GAMMA20 = 4,
  TFCAP_TRANSFER_GAMMA22 = 5,
  TFCAP_TRANSFER_GAMMA28 = 6,
  TFCAP_TRANSFER_LINEAR = 7, /* 1 is the white of SDR video, which is 203 nits in HDR. */
  TFCAP_TRANSFER_PQ = 8,
  TFCAP_TRANSFER_HLG = 9,
} tfcap_transfer;

/* The default is BT709. */
typedef enum tfcap_primaries {
  TFCAP_PRIMARIES_DEFAULT = 0,
  TFCAP_PRIMARIES_BT709 = 1,
  TFCAP_PRIMARIES_SMPTE170M = 2, /* BT.601 with 525 lines. */
  TFCAP_PRIMARIES_BT470BG = 3,   /* BT.601 with 625 lines. */
  TFCAP_PRIMARIES_BT470M = 4,
  TFCAP_PRIMARIES_BT2020 = 5,
  TFCAP_PRIMARIES_DISPLAY_P3 = 6,
  TFCAP_PRIMARIES_DCI_P3 = 7,
  TFCAP_PRIMARIES_ADOBE_RGB = 8,
} tfcap_primaries;

/* What has to be done to a picture to make it upright. Turns are clockwise. */
typedef enum tfcap_orientation {
  TFCAP_ORIENTATION_UPRIGHT = 0,
  TFCAP_ORIENTATION_TURN_90 = 1,
  TFCAP_ORIENTATION_TURN_180 = 2,
  TFCAP_ORIENTATION_TURN_270 = 3,
  TFCAP_ORIENTATION_FLIP_HORIZONTAL = 4,
  TFCAP_ORIENTATION_FLIP_VERTICAL = 5,
  TFCAP_ORIENTATION_TRANSPOSE = 6,  /* A flip that keeps the top left corner. */
  TFCAP_ORIENTATION_TRANSVERSE = 7, /* One that keeps the top right corner. */
} tfcap_orientation;

typedef struct tfcap_media {
  size_t size;
  /* A pixel format as GStreamer spells it ("NV12", "rggb"), or an array's type ("float32").
   * One that the library fills in is never freed. */
  const char *format;
  int width, height; /* In an output array that is made from a picture, that picture's. */
  tfcap_color_matrix matrix;
  tfcap_color_range range;
  tfcap_siting siting;
  /* A frame is two fields, unless it has TFCAP_FRAME_PROGRESSIVE. Subsampled chroma then has an even
   * number of rows. A plane that stops at the odd number of a progressive frame costs a copy. */
  bool interlaced;
  int rate; /* Of an array of samples, in hertz, or 0. */
  int rank; /* 0 for a picture. An array has `rank` dimensions, the slowest first. */
  /* A 0 leaves a dimension to each frame; of an input, only the first. Audio is {0, channels}. */
  size_t shape[TFCAP_MAX_RANK];
  /* An output that leaves these open gets those of the graph's result. One that states others gets
   * a conversion, unless tfcap_media_colors_match. */
  tfcap_transfer transfer;
  tfcap_primaries primaries;
  double peak; /* The brightest light in nits. 0 means 1000 for PQ. HLG has 1000, and SDR 203. */
  /* A pixel's width over its height. 0 is square in an input, and open in an output. Without a
   * graph, an output of another shape that states it gets bars. */
  double pixel_aspect;
  tfcap_orientation orientation; /* For `orient`. That of an output is filled in. */
  int side_multiple; /* Of an output: `scale` rounds a side that it works out to this, unless 0. */
  bool makes_alpha;  /* Filled in for an output: the graph can make pixels transparent. */
  /* These two are for interlaced media. With `alternate`, a frame's planes hold just one field, and
   * `height` still counts the rows of both. */
  bool bottom_field_first, alternate;
  bool has_overlays; /* Of an input: its frames may bring pictures to be drawn into it. */
  size_t batch; /* Filled in for an output that is a batch of pictures: how many items it has. */
} tfcap_media;

/* Whether values are left unconverted between the transfers and primaries of these two. They are
 * between any two SDR curves, and between the primaries of BT.709 and of BT.601. */
TFCAP_API bool tfcap_media_colors_match(const tfcap_media *a, const tfcap_media *b);

/* The pixel formats, one by one. NULL past the last. */
TFCAP_API const char *tfcap_format_name(size_t index);
/* Whether the CUDA memory of GStreamer 1.`minor` can hold a pixel format. Filters take any. */
TFCAP_API bool tfcap_format_in_gst_cuda(const char *name, unsigned minor);

/* One plane of a frame; a part of tfcap_frame that never grows. An array is one plane. */
typedef struct tfcap_plane {
  void *data;
  size_t stride; /* Bytes from one row to the next. */
  /* From `data` to the end of its allocation; planes in one share a copy. For an input whose media
   * leaves a dimension to each frame, this is the array's size. */
  size_t bytes;
  tfcap_memory memory;
} tfcap_plane;

/* The size of a frame without padding. It is 0 for bad media too, with the last error set. */
TFCAP_API size_t tfcap_media_bytes(const tfcap_media *media);

/* Describes such a frame at `data`. */
TFCAP_API tfcap_status tfcap_media_planes(const tfcap_media *media, void *data, tfcap_memory memory,
                                          tfcap_plane out[TFCAP_MAX_PLANES]);

/* Stages: descriptions that the library owns */

typedef enum tfcap_param_type {
  TFCAP_TYPE_FLOAT = 0,
  TFCAP_TYPE_INT = 1,
  TFCAP_TYPE_BOOL = 2,
  TFCAP_TYPE_ENUM = 3,  /* Its value is an index into `choices`. */
  TFCAP_TYPE_COLOR = 4, /* Four values: r, g, b and a, from 0 to 1. */
  /* These three have no values, and only the graph text can set them. Skip a type that you do not know. */
  TFCAP_TYPE_CUBE = 5,    /* A lookup table: a .cube file or a Hald picture. */
  TFCAP_TYPE_REGIONS = 6, /* The label of the frame's regions that the stage is given. */
  TFCAP_TYPE_TEXT = 7,    /* A path, a type or a list that a built-in stage reads for itself. */
} tfcap_param_type;

typedef struct tfcap_param {
  size_t size;
  const char *name, *about;
  tfcap_param_type type;
  bool live;     /* Read for each frame. Otherwise structural: read when a filter is made. */
  bool is_array; /* Of floats or ints. */
  size_t count;  /* Of values. 0: an array as long as the graph text makes it. */
  double min, max;
  const double *defaults;     /* `count` of them, or NULL if the graph text has to give it. */
  const char *const *choices; /* NULL ends it. */
} tfcap_param;

typedef struct tfcap_stage {
  size_t size;
  const char *name, *about;
  const char *example;              /* Graph text that uses it, or "". */
  const char *const *inputs;        /* NULL ends it. */
  const tfcap_param *const *params; /* NULL ends it. */
} tfcap_stage;

/* The built-in stages, by name. NULL past the last. */
TFCAP_API const tfcap_stage *tfcap_builtin_stage(size_t index);

/* Reads a stage file, to describe it. Only such a description is yours to free. */
TFCAP_API tfcap_status tfcap_stage_load(const char *path, const tfcap_stage **out);
TFCAP_API void tfcap_stage_free(const tfcap_stage *stage);

/* Programs: parsed graph text and its parameters' values. Any thread may use one at any time. */

typedef struct tfcap_program tfcap_program;

/* Each reads the files that the text names. Errors give the line and column. NULL or empty text
 * converts, and scales to the output's size. */
TFCAP_API tfcap_status tfcap_program_parse(const char *text, tfcap_program **out);
TFCAP_API tfcap_status tfcap_program_load(const char *path, tfcap_program **out);
/* The same stages with values of its own, which start as the original's are now. Expressions
 * of sizes stay expressions. */
TFCAP_API tfcap_program *tfcap_program_copy(tfcap_program *program);
TFCAP_API tfcap_program *tfcap_program_ref(tfcap_program *program);
TFCAP_API void tfcap_program_unref(tfcap_program *program);

/* The labels of the text's stages, one by one. NULL past the last. */
TFCAP_API const char *tfcap_program_label(const tfcap_program *program, size_t index);
/* NULL if there is no such label. It lives as long as the program. */
TFCAP_API const tfcap_stage *tfcap_program_stage(const tfcap_program *program, const char *label);

/* Sets all of a parameter's values. Every filter of the program sees a live one from its next
 * frame on; a structural one counts for filters made afterwards. The values replace any
 * expressions of sizes, such as `width / 2`, that the graph text gave. */
TFCAP_API tfcap_status tfcap_program_set(tfcap_program *program, const char *label,
                                         const char *param, const double *values, size_t count);
/* The same for `count` of its values, from index `first` on. The others stay as they are, and keep
 * their expressions. */
TFCAP_API tfcap_status tfcap_program_set_part(tfcap_program *program, const char *label,
                                              const char *param, size_t first, const double *values,
                                              size_t count);
/* Changes nothing, but fails if those values would break a rule among the stage's parameters, such
 * as that `low` is below `high`. The setters do not check that, so that you can change both. */
TFCAP_API tfcap_status tfcap_program_check_part(tfcap_program *program, const char *label,
                                                const char *param, size_t first,
                                                const double *values, size_t count);
/* Writes up to `capacity` values and returns how many there are; 0 for no such parameter. An
 * expression of sizes reads as it was worked out for the program's latest filter. Before there is
 * one, it reads as the parameter's default, or else as the number in its range that is nearest 0. */
TFCAP_API size_t tfcap_program_get(tfcap_program *program, const char *label, const char *param,
                                   double *values, size_t capacity);

/* Completes `output` with what the program makes of `input`. On entry its size is the one that you
 * would like, or 0; only a scale without a size follows it. A picture keeps the format that you
 * gave, or else gets the input's format and colorimetry. */
TFCAP_API tfcap_status tfcap_program_output(tfcap_program *program, const tfcap_media *input,
                                            tfcap_media *output);

/* Treat a rule that you do not know as derived. */
typedef enum tfcap_side_rule {
  TFCAP_SIDE_DERIVED = 0, /* It is worked out in another way. */
  TFCAP_SIDE_INPUT = 1,   /* It equals the same side of the input. */
  TFCAP_SIDE_WANTED = 2,  /* It equals the same side of the size that you want. */
  TFCAP_SIDE_FIXED = 3,   /* It is `value`. */
} tfcap_side_rule;

/* What decides a width or a height; a part of tfcap_sizing that never grows. */
typedef struct tfcap_side {
  tfcap_side_rule rule;
  int value; /* 0 unless it is fixed. */
  /* Whether it may change with the input's size, and with the wanted size. False is a promise. */
  bool uses_input, uses_wanted;
} tfcap_side;

typedef struct tfcap_sizing {
  size_t size;
  bool is_array;
  /* Of an array, those of the picture that it is made from; without one they are fixed at 0. */
  tfcap_side width, height;
  /* Of an array, the indices into its shape of the dimensions that equal the wanted width and the
   * wanted height. Each is -1 if there is none. */
  int64_t wanted_axes[2];
} tfcap_sizing;

/* Says what decides an output's size, with the structural values as they are now. `output` is its
 * name, or NULL for the main one. Set `out->size` first.
 *
 * The answer holds wherever tfcap_program_output succeeds with a wanted width and height that are
 * not 0, and with no `pixel_aspect` or `side_multiple` asked for. The input is taken to be a picture,
 * unless tfcap_program_input_format asks for an array. Of several inputs it is the one that the output
 * follows (see tfcap_port), and the others' sizes count as fixed but unknown. */
TFCAP_API tfcap_status tfcap_program_sizing(tfcap_program *program, const char *output,
                                            tfcap_sizing *out);

/* The format in which a `kernel` or `capture` takes `in`, or NULL if none does. Pictures in other
 * formats are converted to it. If it is an array's type, the input has to be such an array. */
TFCAP_API const char *tfcap_program_input_format(const tfcap_program *program);

/* Skip a kind that you do not know. */
typedef enum tfcap_port_kind {
  TFCAP_PORT_INPUT = 0,
  TFCAP_PORT_OUTPUT = 1,
  TFCAP_PORT_EXTRA = 2,   /* An array that each frame has to bring. */
  TFCAP_PORT_REGIONS = 3, /* A stage that reads the frame's regions. */
  TFCAP_PORT_REPORT = 4,
  TFCAP_PORT_ATTACHED_ARRAY = 5,
  TFCAP_PORT_ATTACHED_BOXES = 6, /* From `detections`, `boxes` or `top`. */
} tfcap_port_kind;

/* Anything that enters or leaves with a frame. */
typedef struct tfcap_port {
  size_t size;
  tfcap_port_kind kind;
  /* The name of an `input` or an `output`, or else its stage's label. It lives as long as the program.
   * NULL for `in` and the main output. */
  const char *name;
  /* Of an output: the input from which it takes what its media leaves open. That is the one of this
   * name, or if that is NULL, this item of `in`. */
  const char *follows;
  size_t follows_item;
  bool is_unread; /* Of `in`: no stage reads it, so it needs neither media nor frames. */
  const char *id; /* Of `attach`: its parameter `id`, or else its label. */
} tfcap_port;

/* Describes the program's ports, one by one, starting with `in` and the main output. False past the
 * last. Set `out->size` first. */
TFCAP_API bool tfcap_program_port(const tfcap_program *program, size_t index, tfcap_port *out);

/* Whether it picks this item of `in`, as `in[2]` does. Such an item is like a named input: each frame
 * has to bring it, and its kind is fixed when a filter is made. */
TFCAP_API bool tfcap_program_picks(const tfcap_program *program, size_t item);

/* Whether its main output has an item for each item of `in`, if that is a batch. */
TFCAP_API bool tfcap_program_keeps_items(const tfcap_program *program);

/* Whether the picture that it gives may depend on the input's orientation. */
TFCAP_API bool tfcap_program_orients(const tfcap_program *program);

/* How many frames its outputs have for each interlaced frame: 1 or 2 if any is deinterlaced, and 0 if
 * all stay interlaced. For the second, submit the same input again with TFCAP_FRAME_SECOND_FIELD. */
TFCAP_API unsigned tfcap_program_deinterlaces(tfcap_program *program);

/* Whether its last statement is a bare `in`. */
TFCAP_API bool tfcap_program_keeps_input(const tfcap_program *program);

/* Filters */

typedef struct tfcap_filter tfcap_filter;

/* What you expect of the frames. A hint changes only the speed, even if it turns out wrong. */
typedef enum tfcap_filter_hints {
  TFCAP_HINT_DEVICE_FRAMES = 1, /* Both their input and their output are in device memory. */
} tfcap_filter_hints;

/* The media of an `input` or an `output` of the graph text. */
typedef struct tfcap_named_media {
  size_t size;
  const char *name;
  const tfcap_media *media; /* That of an output may be NULL, which leaves it all open. */
} tfcap_named_media;

/* One kind of picture that the items of `in` may be. */
typedef struct tfcap_item_kind {
  size_t size;
  const tfcap_media *input;
  const tfcap_media *output; /* Where the main output is a batch of these items. It may be NULL. */
} tfcap_item_kind;

typedef struct tfcap_filter_config {
  size_t size;
  const tfcap_media *input;
  const tfcap_media *output; /* What it leaves open is as tfcap_program_output has it. */
  unsigned frames_in_flight; /* 0 chooses. Results never depend on it. */
  tfcap_optimizer optimizer;
  unsigned streams;
  bool unfused;      /* Gives each stage a kernel of its own. */
  bool reports_only; /* Makes no main output, so frames need no `out`. */
  uint64_t hints;    /* Of tfcap_filter_hints. */
  /* Every named input, and the named outputs that you want. The others cost nothing. */
  const tfcap_named_media *inputs, *outputs;
  size_t num_inputs, num_outputs;
  /* Unless it is 0, `in` is a batch of so many items. From frame to frame, each may be missing or of
   * any of the kinds. Without `kinds` there is one, of `input` and `output`. */
  size_t batch_size;
  const tfcap_item_kind *kinds;
  size_t num_kinds;
  const size_t
      *picked_kinds; /* By item, the kinds of those that the program picks. NULL means 0. */
} tfcap_filter_config;

/* Gives the media that a filter of this config would have for an output, without making the filter.
 * `output` is its name, or NULL for the main one. `kind` counts where that is a batch of the items of
 * `in`. As in tfcap_program_output, a size in the config is only a wish. Set `out->size` first. */
TFCAP_API tfcap_status tfcap_program_describe(tfcap_program *program,
                                              const tfcap_filter_config *config, const char *output,
                                              size_t kind, tfcap_media *out);

/* The same for the array that the `attach` with this label gets. Its `batch` is the config's `batch_size` if
 * its first dimension counts the items of `in`, and otherwise 0. */
TFCAP_API tfcap_status tfcap_program_describe_attachment(tfcap_program *program,
                                                         const tfcap_filter_config *config,
                                                         const char *label, tfcap_media *out);

/* Compiles the kernels and allocates their memory. */
TFCAP_API tfcap_status tfcap_filter_new(tfcap_device *device, tfcap_program *program,
                                        const tfcap_filter_config *config, tfcap_filter **out);
/* Waits for the frames in flight, and abandons them. */
TFCAP_API void tfcap_filter_free(tfcap_filter *filter);

/* Fails if frames in these kinds of memory would, for want of memory for their copies or because the
 * optimizer refuses the graph with those copies in it. It runs nothing. For the thread that submits,
 * before its first frame. */
TFCAP_API tfcap_status tfcap_filter_check(tfcap_filter *filter, tfcap_memory input,
                                          tfcap_memory output);

/* Gives the output of a frame whose input has `input_bytes`, which count only if the input's media
 * leaves its size to each frame. Set `out->size` first. For the thread that submits. */
TFCAP_API tfcap_status tfcap_filter_output(tfcap_filter *filter, size_t input_bytes,
                                           tfcap_media *out);

/* A named array in host memory, that travels with a frame. */
typedef struct tfcap_array {
  size_t size;
  const char *name, *type;
  const void *data;
  int rank;
  size_t shape[TFCAP_MAX_RANK];
} tfcap_array;

/* The name of arrays for `regions`: float32 of shape {n, 4}, with x, y, width and height in the
 * input's pixels. "regions/face" gives them the label 'face'. A frame may have many of a name. For
 * `boxes`, a shape of {n, 6} adds a score and an id, which is a whole number below 2^24. */
#define TFCAP_REGIONS "regions"

/* A picture such as a subtitle, which is laid over the input before the graph sees that. */
typedef struct tfcap_overlay {
  size_t size;
  const void *data; /* In host memory: bytes of B, G, R and A, in sRGB and with straight alpha. */
  size_t stride;
  int x, y, width, height; /* In the input's pixels. It may reach past the edges. */
  /* Unless it is 0, it promises the same pixels as in any other overlay of this id and size, which
   * are then not uploaded again. */
  uint64_t id;
} tfcap_overlay;

typedef enum tfcap_frame_flags {
  TFCAP_FRAME_PROGRESSIVE = 1, /* This frame of interlaced media is not two fields. */
  TFCAP_FRAME_DISCONT = 2,     /* `previous` and `state` start afresh. */
  /* Times each kernel as tfcap_profile does, for tfcap_filter_dump. Submitting waits for the frame. */
  TFCAP_FRAME_PROFILE = 4,
  /* It is for the later field of the frame that was submitted last. Of alternate media, its planes
   * hold that field. */
  TFCAP_FRAME_SECOND_FIELD = 8,
  TFCAP_FRAME_OTHER_FIELD_FIRST = 16, /* Its fields have the opposite order to the media's. */
} tfcap_frame_flags;

typedef struct tfcap_frame {
  size_t size;
  /* Both stay untouched by you until the frame is received. Padding in `out` may be overwritten.
   * They may share memory, which on the device costs a copy of the input. */
  tfcap_plane in[TFCAP_MAX_PLANES], out[TFCAP_MAX_PLANES];
  int number;  /* What stages see as `frame`. */
  double time; /* What they see as `time`, in seconds. */
  unsigned flags;
  void *user; /* Handed back with the frame. */
  /* Streams that may still have work on either frame's device memory. The launch waits for it. */
  const tfcap_stream *wait_for;
  size_t num_wait_for;
  /* For `regions`, and for `extra` by its label. They are copied when the frame is submitted. */
  const tfcap_array *arrays;
  size_t num_arrays;
  /* For an input with `has_overlays`, the lowest first. They are copied likewise. */
  const tfcap_overlay *overlays;
  size_t num_overlays;
  /* The frames of the other ports, which share no memory with each other or with `in` and `out`. Like
   * this one, they are read only while it is submitted.
   *
   * `inputs` and `outputs` have one for each in the config, in its order. Of an input, `in`, `flags` and
   * the regions count, and of an output only `out`. */
  const struct tfcap_frame *const *inputs, *const *outputs;
  /* The items of `in`, if that is a batch. One that is NULL or past the last is missing. Each has its
   * own `in`, `kind`, `number`, `time`, `flags` and regions. Where the main output is a batch of
   * pictures, each also has its own `out`, and one whose first plane is NULL is not made. To
   * `previous`, an item follows the last frame that had it, unless that was of another kind. */
  const struct tfcap_frame *const *items;
  size_t num_items;
  size_t kind; /* Of an item: its index among the config's kinds. */
  /* Streams whose later work waits for this frame, so that they can read outputs in device memory
   * before the frame is received. */
  const tfcap_stream *signal;
  size_t num_signal;
} tfcap_frame;

/* One thread at a time may submit, while one at a time receives. */

/* Launches a frame. TFCAP_AGAIN: the filter is full, so receive one first. The first frame whose
 * rows are not aligned to 4 bytes waits while kernels for such frames are compiled. */
TFCAP_API tfcap_status tfcap_filter_submit(tfcap_filter *filter, const tfcap_frame *frame);

/* Completes the oldest frame, and gives its `user` unless that is NULL. TFCAP_AGAIN: there is
 * none, or it is not done and `wait` is false. After an error, too, the frame is yours again. */
TFCAP_API tfcap_status tfcap_filter_receive(tfcap_filter *filter, bool wait, void **user);

/* One box of `detections`, `boxes` or `top`. */
typedef struct tfcap_box {
  size_t size;
  double x, y, width, height; /* In the pixels of the input that it was found in. */
  size_t source_item;         /* Which item that is, if the input is the batch `in`. */
  double score;
  int64_t class_index; /* -1 if it has none. */
  const char *label;   /* The class's name, or NULL. It lives as long as the program. */
  /* No other object of that picture and stage has it. From `top`, it is the id of the object that the
   * crop shows, or -1 if the picture was no crop. */
  int64_t id;
} tfcap_box;

/* Treat a kind that you do not know as an array. */
typedef enum tfcap_attachment_kind {
  TFCAP_ATTACHMENT_ARRAY = 0,
  TFCAP_ATTACHMENT_OBJECTS = 1, /* From `detections` or `boxes`. */
  TFCAP_ATTACHMENT_CLASSES = 2, /* From `top`: `ranks` boxes for each picture, the best first. */
} tfcap_attachment_kind;

/* What an `attach` got. */
typedef struct tfcap_attachment {
  size_t size;
  tfcap_attachment_kind kind;
  const tfcap_array *array; /* Named by the stage's label. */
  const char *id;           /* As in tfcap_port. */
  /* Where its picture came from, as for an output. Of boxes, only the source counts, and for the classes
   * of crops also their objects. */
  const struct tfcap_results *origin;
  const tfcap_box *const
      *boxes; /* The rows of `array` that are in use, unless it is a plain array. */
  size_t num_boxes, ranks;
  /* The label of the `detections` stage whose objects the ids of the boxes belong to. NULL if they are
   * the ids of the frame's own regions, or if there are none. */
  const char *found_by;
} tfcap_attachment;

typedef struct tfcap_results {
  size_t size;
  const tfcap_array *const *reports; /* Named by their labels. NULL ends it. */
  /* Row by row, the 3x3 matrix that takes a place (x, y, 1) in the output, or in the picture that an
   * array was made from, to the input. Pixel centres are at half integers. NULL if there is none. */
  const double *to_source;
  /* The input that this leads to: the one of this name, or if that is NULL, this item of `in`. */
  const char *source;
  size_t source_item;
  /* Of an output that is a batch or is made from one, the same for each item. The matrix of an item in
   * a `grid` starts from the whole output, and that of any other from the item's own picture. */
  const struct tfcap_results *const *items;
  size_t num_items;
  bool is_missing; /* Of an item: the frame did not bring it, or there was no box to crop. */
  /* Of the main output: the same for each named output, in the config's order. Those have no reports. */
  const struct tfcap_results *const *outputs;
  const tfcap_attachment *const *attachments; /* Of the main output, in the order of the text. */
  size_t num_attachments;
  /* Of an item that `crops` made, or of a result of one such item: the box that it was cut from, and
   * `found_by` as in tfcap_attachment. Otherwise both are NULL. */
  const tfcap_box *object;
  const char *found_by;
  /* Of an item in a `grid` that has a matrix: the x, y, width and height of its cell in the whole output.
   * Otherwise NULL. */
  const double *cell;
} tfcap_results;

/* Of the frame that was received last, until the next call of tfcap_filter_receive. */
TFCAP_API const tfcap_results *tfcap_filter_results(const tfcap_filter *filter);

/* Takes the box {x, y, width, height} through a matrix such as `to_source`, or its inverse, and
 * gives the upright box around the result. False if that has no bounds. */
TFCAP_API bool tfcap_map_box(const double matrix[9], bool inverse, double box[4]);

typedef struct tfcap_filter_stats {
  size_t size;
  unsigned frames_in_flight; /* How many it takes at most. */
  unsigned kernels; /* Fused ones, for a progressive frame; not those that copy or prepare. */
  uint64_t frames;  /* Received. */
  uint64_t launches, node_updates, instantiations;
  uint64_t host_copies;   /* Between host and device memory. */
  uint64_t staged_copies; /* Those that went through a pinned buffer, from pageable memory. */
  uint64_t timed_frames, device_ns; /* A sample of the frames, and their time on the device. */
  uint64_t uploaded_bytes, downloaded_bytes; /* With extra arrays and reports. */
} tfcap_filter_stats;
/* Set `out->size` first. From any thread. */
TFCAP_API tfcap_status tfcap_filter_get_stats(tfcap_filter *filter, tfcap_filter_stats *out);

/* Graphviz text of the stages and the kernels they fused into, for tfcap_text_free. It has the times
 * of the latest frame with TFCAP_FRAME_PROFILE, so call it on the thread that submits those. */
TFCAP_API tfcap_status tfcap_filter_dump(const tfcap_filter *filter, char **out);

#ifdef __cplusplus
}
#endif

#endif
