#include "media/type.h"

tfcap_status type_set_data(value_type *self, const tfcap_media *data) {
  TRY(media_init(&self->data, data));
  const size_t *shape = self->data.info.shape;
  int rank = self->data.info.rank;
  bool seen = (rank == 2 || (rank == 3 && shape[2] <= 4)) && !self->open &&
              MAX(shape[0], shape[1]) <= TFCAP_MAX_SIDE && media_count(&self->data) > 0;
  self->has_alpha = rank ? rank == 3 && shape[2] == 4 : self->data.format->alpha;
  self->width = !rank ? data->width : seen ? (int)shape[1] : 0;
  self->height = !rank ? data->height : seen ? (int)shape[0] : 0;
  return TFCAP_OK;
}

const char *type_format(const value_type *self) {
  static const char *const patterns[] = {NULL, "rggb", "grbg", "gbrg", "bggr"};
  const pixel_format *source = self->color.format;
  if (self->data.format) return self->data.info.format;
  if (!source || !self->mosaic) return source ? source->name : NULL;
  g_autofree char *moved = g_strconcat(patterns[self->mosaic], source->name + 4, NULL);
  return format_find(moved)->name;
}

void type_complete_media(const value_type *self, tfcap_media *picture) {
  const color_coding *own = &self->color;
  const pixel_format *from = own->format, *to = format_find(picture->format);
  picture->interlaced = self->interlaced;
  picture->alternate = self->alternate;
  picture->rank = 0;
  picture->has_overlays = false;
  picture->orientation = self->orientation;
  picture->makes_alpha = self->makes_alpha;
  picture->peak = self->light.peak;
  if (!picture->transfer) picture->transfer = self->light.transfer;
  if (!picture->primaries) picture->primaries = self->light.primaries;
  if (picture->pixel_aspect == 0) picture->pixel_aspect = self->pixel_aspect;
  if (!from || !to) return;
  if (!picture->matrix &&
      (to->family == from->family || (to->family == FAMILY_GRAY && from->family == FAMILY_YUV)))
    picture->matrix = own->matrix;
  if (to->family != from->family) return;
  if (!picture->range) picture->range = own->range;
  if (!picture->siting) picture->siting = own->siting;
}

tfcap_status type_refuse(const value_type *given, const char *taken) {
  g_autofree char *text = type_is_array(given) ? media_to_text(&given->data) : NULL;
  return FAIL(TFCAP_ERROR_INVALID, "it takes %s, and gets %s", taken, text ? text : "a picture");
}
