#include "codegen/source_rows.h"

static source_rows of_frame(const plan *self, const op *reader) {
  const pixel_format *format = reader->step->type.data.format;
  const struct component *first = &format->components[channels_of(self, reader).first];
  source_rows rows = {ROWS_STORED, .sample_bytes = format->bits > 8 ? 2 : 1,
                      .mask = ((1U << format->bits) - 1) << format->shift};
  rows.channels = reader->channels == CHANNELS_CHROMA ? 2
                  : format->family == FAMILY_RGB      ? 3 + format->alpha
                                                      : 1;
  rows.num_planes = rows.channels > 1 && first[1].plane != first->plane ? rows.channels : 1;
  rows.step = first->step / rows.sample_bytes;
  for (int c = 0; c < rows.channels; c++) {
    rows.planes[c] = first[c].plane;
    rows.offsets[c] = first[c].offset / rows.sample_bytes;
  }
  return rows;
}

static bool unpacks_frame(const op *reader) {
  return reader->kind == OP_UNPACK && reader->storage == STORAGE_INLINE;
}

/* Whether a filter can read the samples straight from memory. It cannot for samples that lie
 * across bytes, for big-endian formats, or when it needs R'G'B' from Y'CbCr. */
static bool has_plain_samples(const op *reader) {
  if (!unpacks_frame(reader)) return false;
  const pixel_format *format = reader->step->type.data.format;
  return format->packing == PACKING_BYTES && !format->big_endian &&
         (format->family != FAMILY_YUV || reader->channels != CHANNELS_RGBA);
}

/* Codes can be weighed by alpha as they are read if each read gives a whole pixel. */
static bool can_premultiply(const pixel_format *format) {
  return format->alpha && format->components[3].plane == format->components->plane &&
         !format->shift;
}

static bool subsamples_beside_alpha(const pixel_format *format) {
  return format->alpha && format->sub_x > 1;
}

source_rows source_rows_of(const plan *self, const op *filter) {
  const op *input = op_input(&self->ir, filter, 0);
  const bool as_they_are = !op_weighs_alpha(filter);
  if (has_plain_samples(input) && (as_they_are || can_premultiply(input->step->type.data.format)))
    return of_frame(self, input);
  if (!as_they_are && unpacks_frame(input) &&
      subsamples_beside_alpha(input->step->type.data.format))
    return (source_rows){ROWS_UNPACKED, .channels = 4, .num_planes = 4, .step = 1};
  const channel_range used = channels_of(self, input);
  const bool stored = as_they_are && op_is_picture(input);
  source_rows rows = {stored ? ROWS_STORED : ROWS_COMPUTED, used.count, 1,
                      .sample_bytes = sizeof(float)};
  if (stored && !placement_of(self, op_writer(self, input))->interleaved) {
    rows.num_planes = used.count, rows.step = 1;
    return rows;
  }
  rows.step = stored ? 4 : used.count == 3 ? 4 : used.count;
  for (int c = 0; c < used.count; c++) rows.offsets[c] = c + (stored ? used.first : 0);
  return rows;
}
