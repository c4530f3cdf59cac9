/* Filters run graph text on your frames, with one launch of a CUDA graph for each frame.
 *
 * Parse the text into a program, make a filter from the program for one format and size of input,
 * and then submit frames and receive them. docs/filters.md walks through these steps. device.h has
 * the conventions for errors, structs and ownership.
 *
 * The input that graph text calls `in` is the main input, and the result of the last statement is
 * the main output. The text can declare further inputs and outputs, which have names. */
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
#define TFCAP_MAX_INPUTS 64   /* Counts the items of a batch `in` and the named inputs. */
#define TFCAP_MAX_OUTPUTS 16  /* Counts the main output too. */
#define TFCAP_MAX_ITEMS 1024  /* The most items in a batch that a stage makes. */
#define TFCAP_MAX_BOXES 65536 /* The most boxes in one list. */

/* Media: what a frame holds */

/* The default matrix, range and siting are GStreamer's. Y'CbCr with more than 576 rows is BT.709
 * with left siting, and smaller Y'CbCr is BT.601 with centre siting. Y'CbCr has limited range, and
 * all other formats have full range. */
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
  TFCAP_TRANSFER_BT709 = 1, /* BT.601 and BT.2020 use it too: a display's gamma of 2.4. */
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
  TFCAP_ORIENTATION_TRANSVERSE = 7, /* A flip that keeps the top right corner. */
} tfcap_orientation;

/* Describes a picture or an array. An input picture needs `format`, `width` and `height`, and an
 * input array needs `format`, `rank` and `shape`. Every other field has a default, which 0 selects.
 * In an output, a field that you leave at 0 is "open", and the library works it out. */
typedef struct tfcap_media {
  size_t size;
  /* A pixel format as GStreamer spells it ("NV12", "rggb"), or an array's type ("float32"). When
   * the library fills it in, the string is static. */
  const char *format;
  int width, height; /* An output array has the size of the picture that it is made from. */
  tfcap_color_matrix matrix;
  tfcap_color_range range;
  tfcap_siting siting;
  /* Each frame holds two fields, unless it has TFCAP_FRAME_PROGRESSIVE. A plane of subsampled
   * chroma should then have its rows rounded up to an even number. A plane that lacks that last row
   * works too, but costs a copy. */
  bool interlaced;
  int rate; /* The sample rate of audio in hertz, or 0. */
  int rank; /* 0 for a picture. An array has `rank` dimensions, the slowest first. */
  /* A dimension of 0 may differ from frame to frame. In an input, only the first may be 0. Audio
   * has the shape {0, channels}. */
  size_t shape[TFCAP_MAX_RANK];
  /* An output that leaves these two open gets those of the graph's result. If it states others, the
   * result is converted to them, unless tfcap_media_colors_match says that they match. */
  tfcap_transfer transfer;
  tfcap_primaries primaries;
  double peak; /* The brightest light in nits. 0 means 1000 for PQ. HLG has 1000, and SDR 203. */
  /* A pixel's width over its height. 0 means square in an input, and is open in an output. If the
   * graph text is empty and the output states its pixel aspect, a picture of another shape gets
   * bars and is not stretched. */
  double pixel_aspect;
  tfcap_orientation orientation; /* What `orient` acts on. It is filled in for an output. */
  int side_multiple; /* In an output: `scale` rounds a side that it chooses to this, unless 0. */
  bool makes_alpha;  /* Filled in for an output: the graph can make pixels transparent. */
  /* These two are for interlaced media. With `alternate`, a frame's planes hold just one field, and
   * `height` still counts the rows of both. */
  bool bottom_field_first, alternate;
  bool has_overlays; /* In an input: its frames may bring overlays, such as subtitles. */
  size_t batch; /* Filled in for an output that is a batch of pictures: how many items it has. */
} tfcap_media;

/* Whether the transfers and primaries of `a` and `b` are so alike that the library does not convert
 * between them. All SDR curves match each other, and so do the primaries of BT.709 and BT.601. */
TFCAP_API bool tfcap_media_colors_match(const tfcap_media *a, const tfcap_media *b);

/* Lists the pixel formats: gives the static name of format number `index`, or NULL past the
 * last. */
TFCAP_API const char *tfcap_format_name(size_t index);
/* Whether the CUDA memory of GStreamer 1.`minor` can hold this pixel format. Filters themselves
 * take every format in every kind of memory. */
TFCAP_API bool tfcap_format_in_gst_cuda(const char *name, unsigned minor);

/* One plane of a frame. An array has one plane. This struct never grows, so it has no `size`. */
typedef struct tfcap_plane {
  void *data;
  size_t stride; /* Bytes from one row to the next. */
  /* The bytes from `data` to the end of its allocation. Planes that lie in one allocation can then
   * be copied together. For an input array whose first dimension is 0, give the size of this
   * frame's array instead. */
  size_t bytes;
  tfcap_memory memory;
} tfcap_plane;

/* Gives the bytes of a frame without padding. For bad media, it gives 0 and sets the last error. */
TFCAP_API size_t tfcap_media_bytes(const tfcap_media *media);

/* Fills `out` with the planes of a frame without padding that starts at `data`. */
TFCAP_API tfcap_status tfcap_media_planes(const tfcap_media *media, void *data, tfcap_memory memory,
                                          tfcap_plane out[TFCAP_MAX_PLANES]);

/* Stages: descriptions that the library owns */

typedef enum tfcap_param_type {
  TFCAP_TYPE_FLOAT = 0,
  TFCAP_TYPE_INT = 1,
  TFCAP_TYPE_BOOL = 2,
  TFCAP_TYPE_ENUM = 3,  /* Its value is an index into `choices`. */
  TFCAP_TYPE_COLOR = 4, /* Four values: r, g, b and a, from 0 to 1. */
  /* The next three hold no numbers, and only the graph text can set them. Later releases may add
   * types, so skip a parameter whose type you do not know. */
  TFCAP_TYPE_CUBE = 5,    /* A lookup table: a .cube file or a Hald picture. */
  TFCAP_TYPE_REGIONS = 6, /* The label of the frame's regions that the stage is given. */
  TFCAP_TYPE_TEXT = 7,    /* A path, a type or a list that a built-in stage reads for itself. */
} tfcap_param_type;

typedef struct tfcap_param {
  size_t size;
  const char *name, *about;
  tfcap_param_type type;
  bool live;     /* It is read for each frame. If false, it is read when a filter is made. */
  bool is_array; /* It is an array of floats or ints. */
  size_t count;  /* How many values it has, or 0 if the graph text chooses the length. */
  double min, max;
  const double *defaults;     /* `count` of them, or NULL if the graph text has to give it. */
  const char *const *choices; /* The names of an enum's values. NULL ends the list. */
} tfcap_param;

typedef struct tfcap_stage {
  size_t size;
  const char *name, *about;
  const char *example;              /* Graph text that uses it, or "". */
  const char *const *inputs;        /* NULL ends it. */
  const tfcap_param *const *params; /* NULL ends it. */
} tfcap_stage;

/* Lists the built-in stages in the order of their names. Gives NULL past the last. */
TFCAP_API const tfcap_stage *tfcap_builtin_stage(size_t index);

/* Reads a stage file and describes it, without compiling its code. Free this description with
 * tfcap_stage_free, but never one that another call has given you. */
TFCAP_API tfcap_status tfcap_stage_load(const char *path, const tfcap_stage **out);
TFCAP_API void tfcap_stage_free(const tfcap_stage *stage);

/* Programs
 *
 * A program is parsed graph text with the present values of its parameters. It belongs to no device
 * and no picture size. Any thread may use a program at any time. */

typedef struct tfcap_program tfcap_program;

/* These make a program from graph text, or from a file of it, and give you one reference. They also
 * read the files that the text names. An error's message has the line and column. With NULL or
 * empty text, the program converts and scales the input to the output's format and size. */
TFCAP_API tfcap_status tfcap_program_parse(const char *text, tfcap_program **out);
TFCAP_API tfcap_status tfcap_program_load(const char *path, tfcap_program **out);
/* Makes a program with the same stages and its own copy of the present values, and gives you one
 * reference. Expressions of sizes, such as `width / 2`, stay expressions. */
TFCAP_API tfcap_program *tfcap_program_copy(tfcap_program *program);
/* These take and drop a reference. tfcap_program_ref returns its argument. */
TFCAP_API tfcap_program *tfcap_program_ref(tfcap_program *program);
TFCAP_API void tfcap_program_unref(tfcap_program *program);

/* Lists the labels of the program's stages, which live as long as it does. NULL past the last. */
TFCAP_API const char *tfcap_program_label(const tfcap_program *program, size_t index);
/* Describes the stage with this label, or gives NULL. The result lives as long as the program. */
TFCAP_API const tfcap_stage *tfcap_program_stage(const tfcap_program *program, const char *label);

/* Sets all of a parameter's values, so `count` has to be their number. A value outside the
 * parameter's range is an error, and then nothing changes. The values replace any expressions of
 * sizes that the graph text gave.
 *
 * A live parameter changes in every filter of the program, from the next frame that is submitted. A
 * structural one changes only in filters that are made afterwards. */
TFCAP_API tfcap_status tfcap_program_set(tfcap_program *program, const char *label,
                                         const char *param, const double *values, size_t count);
/* As tfcap_program_set, for the `count` values from index `first` on. The other values stay as they
 * are, and keep their expressions. */
TFCAP_API tfcap_status tfcap_program_set_part(tfcap_program *program, const char *label,
                                              const char *param, size_t first, const double *values,
                                              size_t count);
/* Tests values without setting them. It fails where tfcap_program_set_part would, and also if they
 * would break a rule between the stage's parameters, such as that `low` is below `high`. The
 * setters do not check those rules, so that you can change first one parameter and then the
 * other. */
TFCAP_API tfcap_status tfcap_program_check_part(tfcap_program *program, const char *label,
                                                const char *param, size_t first,
                                                const double *values, size_t count);
/* Writes up to `capacity` of a parameter's values, and returns how many it has, or 0 if there is no
 * such parameter. An expression of sizes gives the number that it had in the program's latest
 * filter. Before there is a filter, it gives the parameter's default, or without a default the
 * number in its range that is nearest 0. */
TFCAP_API size_t tfcap_program_get(tfcap_program *program, const char *label, const char *param,
                                   double *values, size_t capacity);

/* Works out the main output for `input`, without compiling anything, and completes `output` with
 * it. On entry, `output` has the width and height that you want, or 0. Only a `scale` without a
 * size follows that wish, so read them back. A picture keeps the format that you gave. If you gave
 * none, it gets the input's format and colorimetry. */
TFCAP_API tfcap_status tfcap_program_output(tfcap_program *program, const tfcap_media *input,
                                            tfcap_media *output);

/* How a width or a height is decided. Treat a rule that you do not know as derived. */
typedef enum tfcap_side_rule {
  TFCAP_SIDE_DERIVED = 0, /* It is worked out in another way. */
  TFCAP_SIDE_INPUT = 1,   /* It equals the same side of the input. */
  TFCAP_SIDE_WANTED = 2,  /* It equals the same side of the size that you want. */
  TFCAP_SIDE_FIXED = 3,   /* It is `value`. */
} tfcap_side_rule;

/* What decides a width or a height. This struct never grows, so it has no `size`. */
typedef struct tfcap_side {
  tfcap_side_rule rule;
  int value; /* 0 unless it is fixed. */
  /* Whether it may change with the input's size, and with the size that you want. False is always
   * right, but true may be set without need. */
  bool uses_input, uses_wanted;
} tfcap_side;

typedef struct tfcap_sizing {
  size_t size;
  bool is_array;
  /* For an array, these describe the picture that it is made from. If there is no such picture,
   * they are fixed at 0. */
  tfcap_side width, height;
  /* For an array, which dimension equals the wanted width, and which the wanted height. Each is an
   * index into the shape, or -1 if there is no such dimension. */
  int64_t wanted_axes[2];
  /* Whether the output shows the input with no stage but `scale` moving its pixels. You can rely on
   * true, but some such graphs give false. */
  bool only_scales;
} tfcap_sizing;

/* Says how an output's size depends on the input's size and on the size that you want, for when you
 * have no input yet. It goes by the present structural values. `output` is the output's name, or
 * NULL for the main one. Set `out->size` first.
 *
 * The answer holds whenever tfcap_program_output succeeds with a wanted width and height that are
 * not 0, and without a `pixel_aspect` or a `side_multiple`. It assumes that the input is a picture,
 * unless tfcap_program_input_format names an array's type. With several inputs, "the input" is the
 * one that the output follows (see tfcap_port), and the others' sizes count as fixed but
 * unknown. */
TFCAP_API tfcap_status tfcap_program_sizing(tfcap_program *program, const char *output,
                                            tfcap_sizing *out);

/* Gives the format in which a `kernel` or `capture` stage reads `in`, or NULL if no such stage
 * does. Pictures in other formats are converted to it. If it is an array's type, the input has to
 * be an array of that type. The string lives as long as the program. */
TFCAP_API const char *tfcap_program_input_format(const tfcap_program *program);

/* What a port carries. Skip a kind that you do not know. */
typedef enum tfcap_port_kind {
  TFCAP_PORT_INPUT = 0,
  TFCAP_PORT_OUTPUT = 1,
  TFCAP_PORT_EXTRA = 2,   /* An array that each frame has to bring. */
  TFCAP_PORT_REGIONS = 3, /* A stage that reads the frame's regions. */
  TFCAP_PORT_REPORT = 4,
  TFCAP_PORT_ATTACHED_ARRAY = 5,
  TFCAP_PORT_ATTACHED_BOXES = 6, /* From `detections`, `boxes` or `top`. */
} tfcap_port_kind;

/* A port is anything that enters or leaves with a frame. Its strings live as long as the
 * program. */
typedef struct tfcap_port {
  size_t size;
  tfcap_port_kind kind;
  /* The name of an `input` or an `output`, or for any other port its stage's label. It is NULL for
   * `in` and for the main output. */
  const char *name;
  /* An output takes what its media leaves open, such as the format, from one input. `follows` is
   * that input's name. If it is NULL, the input is `in`, or in a batch its item `follows_item`. */
  const char *follows;
  size_t follows_item;
  bool is_unread; /* For `in`: no stage reads it, so it needs neither media nor frames. */
  const char *id; /* For an `attach`: its parameter `id`, or else its label. */
  /* For an `extra`: the type and the shape that it declares. This lives as long as the program. */
  const tfcap_media *array;
} tfcap_port;

/* Lists the program's ports: describes port number `index`, or returns false past the last. Port 0
 * is `in`, and port 1 is the main output. Set `out->size` first. */
TFCAP_API bool tfcap_program_port(const tfcap_program *program, size_t index, tfcap_port *out);

/* Whether the text picks this item of `in` by its number, as `in[2]` does. Each frame has to bring
 * a picked item, always as the kind that the config's `picked_kinds` gives it. */
TFCAP_API bool tfcap_program_picks(const tfcap_program *program, size_t item);

/* Whether the main output has one item for each item of `in`, when `in` is a batch. */
TFCAP_API bool tfcap_program_keeps_items(const tfcap_program *program);

/* Whether the program's result may depend on the input's `orientation`, as it does with
 * `orient`. */
TFCAP_API bool tfcap_program_orients(const tfcap_program *program);

/* Gives the number of progressive frames that the program makes of each interlaced frame: 1 or 2,
 * or 0 if no output is deinterlaced. With 2, submit each input twice, the second time with
 * TFCAP_FRAME_SECOND_FIELD. */
TFCAP_API unsigned tfcap_program_deinterlaces(tfcap_program *program);
/* The same for one output, which may have a lower rate than another. `output` is its name, or NULL
 * for the main one. Gives 0 if there is no such output. */
TFCAP_API unsigned tfcap_program_deinterlaces_output(tfcap_program *program, const char *output);

/* Whether the text's last statement is a bare `in`. If the graph also gives results, you can then
 * set `reports_only` in the config and pass the input on as it is. */
TFCAP_API bool tfcap_program_keeps_input(const tfcap_program *program);

/* Filters
 *
 * A filter is a program that has been compiled for one device and for the media in its config. One
 * thread at a time may submit frames, while one thread at a time receives them. */

typedef struct tfcap_filter tfcap_filter;

/* What you expect of the frames. A hint changes only the speed, even if it turns out wrong. */
typedef enum tfcap_filter_hints {
  TFCAP_HINT_DEVICE_FRAMES = 1, /* Both their input and their output are in device memory. */
} tfcap_filter_hints;

/* The media of an `input` or an `output` of the graph text. */
typedef struct tfcap_named_media {
  size_t size;
  const char *name;
  const tfcap_media *media; /* For an output, NULL leaves every field open. */
} tfcap_named_media;

/* One kind of picture, such as 1080p NV12, that the items of a batch `in` may be. */
typedef struct tfcap_item_kind {
  size_t size;
  const tfcap_media *input;
  const tfcap_media *output; /* Its output, if the main output is a batch. It may be NULL. */
} tfcap_item_kind;

/* Most filters need only `input`. A call that takes a config keeps no pointer into it. */
typedef struct tfcap_filter_config {
  size_t size;
  /* The media of `in`. It may be NULL with `kinds`, or if the text reads only named inputs. */
  const tfcap_media *input;
  /* The media of the main output. What it leaves open is filled in as by tfcap_program_output, and
   * NULL leaves everything open. Making the filter fails if the graph does not give the size that
   * is stated here. */
  const tfcap_media *output;
  unsigned frames_in_flight; /* 0 chooses. Results never depend on it. */
  tfcap_optimizer optimizer; /* This and `streams` are as in tfcap_set_optimizer. */
  unsigned streams;
  bool unfused;      /* Gives each stage a kernel of its own. */
  bool reports_only; /* Makes no main output, so frames need no `out`. */
  uint64_t hints;    /* A combination of tfcap_filter_hints. An unknown one is an error. */
  /* List every named input, and the named outputs that you want. An output that you leave out costs
   * nothing. */
  const tfcap_named_media *inputs, *outputs;
  size_t num_inputs, num_outputs;
  /* Unless it is 0, `in` is a batch with this many items. In each frame, each item may be missing
   * or be of any of the `kinds`. Without `kinds`, `input` and `output` describe the only kind. */
  size_t batch_size;
  const tfcap_item_kind *kinds;
  size_t num_kinds;
  /* `batch_size` indices into `kinds`, which give the kind of each item that the program picks (see
   * tfcap_program_picks). NULL gives them all kind 0. */
  const size_t *picked_kinds;
} tfcap_filter_config;

/* Gives the media that an output would have in a filter with this config, without making the
 * filter. `output` is the output's name, or NULL for the main one. If it is a batch with a picture
 * for each item of `in`, `kind` says which kind of item you ask about; otherwise pass 0. As in
 * tfcap_program_output, an output's size in the config is only a wish here. Set `out->size`
 * first. */
TFCAP_API tfcap_status tfcap_program_describe(tfcap_program *program,
                                              const tfcap_filter_config *config, const char *output,
                                              size_t kind, tfcap_media *out);

/* As tfcap_program_describe, for the array of the `attach` with this label. If the array's first
 * dimension counts the items of `in`, `out->batch` is the config's `batch_size`. Otherwise it is
 * 0. */
TFCAP_API tfcap_status tfcap_program_describe_attachment(tfcap_program *program,
                                                         const tfcap_filter_config *config,
                                                         const char *label, tfcap_media *out);

/* Makes a filter, which is yours to free. This compiles the kernels, unless they are in the cache,
 * and allocates their memory. The filter keeps its own references to the device and the program.
 * After an error, `*out` is NULL. */
TFCAP_API tfcap_status tfcap_filter_new(tfcap_device *device, tfcap_program *program,
                                        const tfcap_filter_config *config, tfcap_filter **out);
/* Waits for the frames in flight, and frees the filter. Do not use the outputs of frames that you
 * have not received. No other thread may be using the filter. */
TFCAP_API void tfcap_filter_free(tfcap_filter *filter);

/* Tests, without running anything, whether the filter can take frames in these kinds of memory. It
 * fails if there is not enough memory for their copies, or if the optimizer refuses the graph with
 * those copies in it. Call it on the thread that submits, before the first frame. */
TFCAP_API tfcap_status tfcap_filter_check(tfcap_filter *filter, tfcap_memory input,
                                          tfcap_memory output);

/* Gives the media of the main output. `input_bytes` is the size of a frame's input, and matters
 * only for an input array whose first dimension is 0. Set `out->size` first. Call it on the thread
 * that submits. */
TFCAP_API tfcap_status tfcap_filter_output(tfcap_filter *filter, size_t input_bytes,
                                           tfcap_media *out);

/* A named array in host memory, which goes in with a frame or comes out in its results. It has no
 * padding, and its slowest dimension is first. `type` is spelt as in graph text: "float32". */
typedef struct tfcap_array {
  size_t size;
  const char *name, *type;
  const void *data;
  int rank;
  size_t shape[TFCAP_MAX_RANK];
} tfcap_array;

/* Give an array this name to pass regions to the stages `regions` and `boxes`. It is float32 of
 * shape {n, 4}, and each row is x, y, width and height in the input's pixels. The name
 * "regions/face" gives the regions the label 'face'. A frame may bring several arrays with one
 * name. For `boxes`, the shape may be {n, 6}, which adds a score and an id. An id is a whole number
 * below 2^24. */
#define TFCAP_REGIONS "regions"

/* A picture such as a subtitle, which is laid over the input before the graph runs. */
typedef struct tfcap_overlay {
  size_t size;
  const void *data; /* In host memory: bytes of B, G, R and A, in sRGB and with straight alpha. */
  size_t stride;
  int x, y, width, height; /* In the input's pixels. It may reach past the edges. */
  /* With an id other than 0, you promise that all overlays of this id and size have the same
   * pixels. Those are then not uploaded again. */
  uint64_t id;
} tfcap_overlay;

typedef enum tfcap_frame_flags {
  TFCAP_FRAME_PROGRESSIVE = 1, /* This frame of interlaced media is not two fields. */
  TFCAP_FRAME_DISCONT = 2,     /* `previous` and `state` start afresh. */
  /* Times each kernel as tfcap_profile does, for tfcap_filter_dump to show. tfcap_filter_submit
   * then waits for the frame. */
  TFCAP_FRAME_PROFILE = 4,
  /* This submission makes the output for the later field of the frame that was submitted last. With
   * `alternate` media, its planes hold that field. */
  TFCAP_FRAME_SECOND_FIELD = 8,
  TFCAP_FRAME_OTHER_FIELD_FIRST = 16, /* Its fields have the opposite order to the media's. */
  /* This submission has the same pictures and field flags as the last one, as when a slower input is
   * shown again. `deinterlace` then gives the same result, and does not take it for a still scene. */
  TFCAP_FRAME_REPEAT = 32,
} tfcap_frame_flags;

/* One frame for tfcap_filter_submit. Most frames need only `in` and `out`. This struct, and the
 * lists and structs that it points to, are read during that call and may then go away. */
typedef struct tfcap_frame {
  size_t size;
  /* The planes' memory is lent to the filter: do not change or free it, or read `out`, until you
   * have received the frame. Padding in `out` may be overwritten. `in` and `out` may be the same
   * memory, which on the device costs a copy of the input. */
  tfcap_plane in[TFCAP_MAX_PLANES], out[TFCAP_MAX_PLANES];
  int number;  /* What stages see as `frame`. */
  double time; /* What they see as `time`, in seconds. */
  unsigned flags;
  void *user; /* tfcap_filter_receive gives it back. */
  /* Streams that may still have work on the device memory of the input or the output. The frame
   * waits for that work, on the GPU. */
  const tfcap_stream *wait_for;
  size_t num_wait_for;
  /* The frame's regions (see TFCAP_REGIONS), and an array for each `extra` stage, named by that
   * stage's label. Their data is copied when the frame is submitted. */
  const tfcap_array *arrays;
  size_t num_arrays;
  /* The overlays for an input with `has_overlays`, from the bottom one to the top one. Their pixels
   * are copied when the frame is submitted. */
  const tfcap_overlay *overlays;
  size_t num_overlays;
  /* One frame for each named input and each named output, in the config's order. Of an input's
   * frame, only `in`, `flags` and the regions are read. Of an output's, only `out` is read. Their
   * planes must not share memory with each other, or with this frame's `in` and `out`. */
  const struct tfcap_frame *const *inputs, *const *outputs;
  /* One frame for each item, if `in` is a batch. An item is missing if it is NULL or lies past
   * `num_items`. Each item has its own `in`, `kind`, `number`, `time`, `flags` and regions. If the
   * main output is a batch of pictures, each also has its own `out`; leave the first plane's `data`
   * NULL to skip that output.
   *
   * For an item, `previous` gives its picture from the last frame that brought it. It starts afresh
   * when the item's kind changes. */
  const struct tfcap_frame *const *items;
  size_t num_items;
  size_t kind; /* In an item: its index among the config's `kinds`. */
  /* Streams that should wait for this frame. Work that you put on them after submitting can read
   * the outputs that are in device memory, even before you receive the frame. */
  const tfcap_stream *signal;
  size_t num_signal;
} tfcap_frame;

/* Launches a frame, and returns without waiting for it. Returns TFCAP_AGAIN if the filter is full:
 * receive a frame, and then submit this one again. Only after TFCAP_OK is the frame in flight and
 * has to be received.
 *
 * The first frame whose rows are not aligned to 4 bytes takes longer, because kernels for such
 * frames are compiled then. */
TFCAP_API tfcap_status tfcap_filter_submit(tfcap_filter *filter, const tfcap_frame *frame);

/* Completes the oldest frame in flight, so frames come back in the order of their submission. Its
 * outputs are then ready, and its memory is yours again. Unless `user` is NULL, `*user` gets the
 * frame's `user`.
 *
 * Returns TFCAP_AGAIN if no frame is in flight, or if the oldest is not done and `wait` is false.
 * If the frame has failed, this returns its error. The frame then counts as received all the same,
 * but has no valid outputs or results. */
TFCAP_API tfcap_status tfcap_filter_receive(tfcap_filter *filter, bool wait, void **user);

/* One box of `detections`, `boxes` or `top`. */
typedef struct tfcap_box {
  size_t size;
  double x, y, width, height; /* In the pixels of the input that it was found in. */
  size_t source_item;         /* The item that it was found in, if `in` is a batch. */
  double score;
  int64_t class_index; /* -1 if it has none. */
  const char *label;   /* The class's name, or NULL. It lives as long as the program. */
  /* The object's id, which is unique among the boxes that one stage gives for one picture. In a box
   * from `top`, it is the id of the object that the crop shows, or -1 if the picture was not a
   * crop. */
  int64_t id;
} tfcap_box;

/* What an attachment holds. Treat a kind that you do not know as an array. */
typedef enum tfcap_attachment_kind {
  TFCAP_ATTACHMENT_ARRAY = 0,
  TFCAP_ATTACHMENT_OBJECTS = 1, /* From `detections` or `boxes`. */
  TFCAP_ATTACHMENT_CLASSES = 2, /* From `top`: `ranks` boxes for each picture, the best first. */
} tfcap_attachment_kind;

/* The array or the boxes of one `attach` stage, for one frame. */
typedef struct tfcap_attachment {
  size_t size;
  tfcap_attachment_kind kind;
  const tfcap_array *array; /* Named by the stage's label. */
  const char *id;           /* The stage's parameter `id`, or else its label. */
  /* The origin of the picture that the attachment was made from, in the form of an output's
   * results. For boxes, use only the source, and for the classes of crops also each item's
   * `object`. */
  const struct tfcap_results *origin;
  /* The rows of `array` that hold a box. A plain array has none. */
  const tfcap_box *const *boxes;
  size_t num_boxes, ranks; /* `ranks` is the `k` of `top`, and otherwise 0. */
  /* The label of the `detections` stage that gave the boxes their ids. It is NULL if the ids are
   * those of the frame's own regions, or if the boxes have no ids. */
  const char *found_by;
} tfcap_attachment;

/* What a frame gives besides its pixels. tfcap_filter_results gives this struct for the main
 * output. The named outputs, the items of a batch and the origins of attachments each have one too,
 * which only says where that picture came from. */
typedef struct tfcap_results {
  size_t size;
  /* The array of each `report` stage, named by the stage's label. NULL ends the list. */
  const tfcap_array *const *reports;
  /* The 3x3 matrix, row by row, that takes a place (x, y, 1) in the output to the input. For an
   * array, it starts from the picture that the array was made from. Pixel centres are at half
   * integers. It is NULL if there is no such matrix, as after `remap`. */
  const double *to_source;
  /* The name of the input that `to_source` leads to. If it is NULL, the input is `in`, or in a
   * batch its item `source_item`. */
  const char *source;
  size_t source_item;
  /* If the output is a batch or is made from one, these are the results of each item. In a `grid`,
   * an item's matrix starts from the whole output. Otherwise it starts from the item's own
   * picture. */
  const struct tfcap_results *const *items;
  size_t num_items;
  bool is_missing; /* In an item: the frame did not bring it, or there was no box to crop. */
  /* In the main output's results: those of each named output, in the config's order. */
  const struct tfcap_results *const *outputs;
  /* In the main output's results: one for each `attach` stage, in the order of the text. */
  const tfcap_attachment *const *attachments;
  size_t num_attachments;
  /* In an item that `crops` made, or in a result that was made from one such item: the box that the
   * crop shows, in the input's pixels. That is the box after it has grown by `grow` and has been
   * cut to the picture, so it can differ from the box that was detected. `found_by` is as in
   * tfcap_attachment. In all other results, both are NULL. */
  const tfcap_box *object;
  const char *found_by;
  /* In an item of a `grid` that has a `to_source`: the x, y, width and height of its cell in the
   * whole output. Otherwise it is NULL. */
  const double *cell;
} tfcap_results;

/* Gives the results of the frame that was received last. The filter owns them, and all that they
 * point to, until the next tfcap_filter_receive or tfcap_filter_free. Call it on the thread that
 * receives. Before the first frame, and after one that failed, the results are empty. */
TFCAP_API const tfcap_results *tfcap_filter_results(const tfcap_filter *filter);

/* Maps the box {x, y, width, height} through a matrix such as `to_source`, or through its inverse,
 * and replaces it with the upright box around the result. Returns false if the result has no
 * bounds, which a perspective can cause. */
TFCAP_API bool tfcap_map_box(const double matrix[9], bool inverse, double box[4]);

typedef struct tfcap_filter_stats {
  size_t size;
  unsigned frames_in_flight; /* How many frames the filter takes before it is full. */
  /* The kernels of a progressive frame after fusion, without those that only copy or prepare. */
  unsigned kernels;
  uint64_t frames; /* How many have been received. */
  uint64_t launches, node_updates, instantiations;
  uint64_t host_copies; /* Copies between host and device memory. */
  /* The host copies of pageable memory, which went through a pinned buffer. */
  uint64_t staged_copies;
  uint64_t timed_frames, device_ns; /* A sample of the frames, and their time on the device. */
  uint64_t uploaded_bytes, downloaded_bytes; /* These include extra arrays and reports. */
} tfcap_filter_stats;
/* Gives the counts since the filter was made. Set `out->size` first. Any thread may call it. */
TFCAP_API tfcap_status tfcap_filter_get_stats(tfcap_filter *filter, tfcap_filter_stats *out);

/* Gives Graphviz text that shows the stages and the kernels that they were fused into. Free it with
 * tfcap_text_free. It includes the times of the latest frame with TFCAP_FRAME_PROFILE, so if you
 * submit such frames, call it on that thread. */
TFCAP_API tfcap_status tfcap_filter_dump(const tfcap_filter *filter, char **out);

#ifdef __cplusplus
}
#endif

#endif
