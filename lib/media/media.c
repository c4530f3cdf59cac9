#include "media/media.h"

#include "media/light.h"

#include <math.h>

enum { MAX_ARRAY_GIBIBYTES = 64 };

static size_t divide_up(int size, int by) { return (size_t)((size + by - 1) / by); }

static void lay_out_picture(media *self) {
  const pixel_format *format = self->format;
  for (int i = 0; i < 4 && format->components[i].step; i++) {
    const struct component *c = &format->components[i];
    int sub_x = i == 1 || i == 2 ? format->sub_x : 1, sub_y = i == 1 || i == 2 ? format->sub_y : 1;
    size_t rows = divide_up(self->info.height, sub_y);
    if (self->info.alternate) rows = divide_up(field_rows(self->info.height, FIELD_TOP), sub_y);
    self->num_planes = MAX(self->num_planes, c->plane + 1);
    self->row_bytes[c->plane] =
        MAX(self->row_bytes[c->plane], divide_up(self->info.width, sub_x) * (size_t)c->step);
    /* Each field has chroma rows of its own. */
    self->rows[c->plane] =
        self->info.interlaced && !self->info.alternate && sub_y > 1 ? rows + rows % 2 : rows;
  }
  if (format_is_grouped(format))
    self->row_bytes[0] = divide_up(self->info.width, format_group_width(format)) * 16;
}

static tfcap_status init_picture(media *self) {
  tfcap_media *info = &self->info;
  self->format = format_find(info->format);
  if (!self->format)
    return FAIL(TFCAP_ERROR_INVALID, "there is no pixel format '%s'", info->format);
  if (info->width < 1 || info->height < 1)
    return FAIL(TFCAP_ERROR_INVALID, "%dx%d is no picture size", info->width, info->height);
  if (info->width > TFCAP_MAX_SIDE || info->height > TFCAP_MAX_SIDE)
    return FAIL(TFCAP_ERROR_LIMIT, "%dx%d is past the limit of %d pixels a side", info->width,
                info->height, TFCAP_MAX_SIDE);
  if (info->matrix > TFCAP_MATRIX_SMPTE240M || info->range > TFCAP_RANGE_FULL ||
      info->siting > TFCAP_SITING_TOP_LEFT)
    return FAIL(TFCAP_ERROR_INVALID, "the matrix, range or siting is unknown");
  if (info->orientation > TFCAP_ORIENTATION_TRANSVERSE)
    return FAIL(TFCAP_ERROR_INVALID, "the orientation is unknown");
  if (!(info->pixel_aspect >= 0 && isfinite(info->pixel_aspect)))
    return FAIL(TFCAP_ERROR_INVALID, "%g is no pixel aspect", info->pixel_aspect);
  TRY(light_check(light_of(info)));
  if (info->alternate && (!info->interlaced || info->height < 2))
    return FAIL(TFCAP_ERROR_INVALID, "alternate media is interlaced, and has at least 2 rows");

  bool yuv = self->format->family == FAMILY_YUV, high = yuv && info->height > 576;
  info->format = self->format->name;
  if (!info->matrix) info->matrix = high ? TFCAP_MATRIX_BT709 : TFCAP_MATRIX_BT601;
  if (!info->range) info->range = yuv ? TFCAP_RANGE_LIMITED : TFCAP_RANGE_FULL;
  if (!info->siting) info->siting = high ? TFCAP_SITING_LEFT : TFCAP_SITING_CENTER;
  if (info->pixel_aspect == 0) info->pixel_aspect = 1;
  const light whole = light_complete(light_of(info), yuv);
  info->transfer = whole.transfer, info->primaries = whole.primaries, info->peak = whole.peak;
  lay_out_picture(self);
  return TFCAP_OK;
}

static tfcap_status init_array(media *self) {
  tfcap_media *info = &self->info;
  gsize bytes = 0;
  const char *type = array_type_find(info->format, &bytes);
  if (!type) return FAIL(TFCAP_ERROR_INVALID, "there is no array type '%s'", info->format);
  if (info->rank < 0 || info->rank > TFCAP_MAX_RANK)
    return FAIL(TFCAP_ERROR_LIMIT, "an array has 1 to %d dimensions", TFCAP_MAX_RANK);
  for (int i = 0; i < info->rank; i++)
    if (!g_size_checked_mul(&bytes, bytes, info->shape[i]) || bytes > (size_t)MAX_ARRAY_GIBIBYTES
                                                                          << 30)
      return FAIL(TFCAP_ERROR_LIMIT, "the array is past the limit of %d GiB", MAX_ARRAY_GIBIBYTES);
  info->format = type;
  info->interlaced = info->alternate = false;
  self->num_planes = 1;
  self->row_bytes[0] = bytes;
  self->rows[0] = 1;
  return TFCAP_OK;
}

tfcap_status media_init(media *self, const tfcap_media *given) {
  *self = (media){0};
  TRY(sized_read(&self->info, sizeof self->info, given, "tfcap_media"));
  if (!self->info.format) return FAIL(TFCAP_ERROR_INVALID, "the media has no format");
  return self->info.rank ? init_array(self) : init_picture(self);
}

size_t media_bytes(const media *self) {
  size_t bytes = 0;
  for (int i = 0; i < self->num_planes; i++) bytes += self->row_bytes[i] * self->rows[i];
  return bytes;
}

size_t tfcap_media_bytes(const tfcap_media *info) {
  media self;
  return media_init(&self, info) == TFCAP_OK ? media_bytes(&self) : 0;
}

void media_planes(const media *self, void *data, tfcap_memory memory, tfcap_plane *out) {
  size_t offset = 0;
  for (int i = 0; i < TFCAP_MAX_PLANES; i++) {
    out[i] = (tfcap_plane){0};
    if (i >= self->num_planes) continue;
    out[i] = (tfcap_plane){(char *)data + offset, self->row_bytes[i], media_bytes(self) - offset,
                           memory};
    offset += self->row_bytes[i] * self->rows[i];
  }
}

tfcap_status tfcap_media_planes(const tfcap_media *info, void *data, tfcap_memory memory,
                                tfcap_plane out[TFCAP_MAX_PLANES]) {
  REQUIRE(data);
  REQUIRE(out);
  media self;
  TRY(media_init(&self, info));
  media_planes(&self, data, memory, out);
  return TFCAP_OK;
}

bool tfcap_media_colors_match(const tfcap_media *a, const tfcap_media *b) {
  tfcap_media x, y;
  return sized_read(&x, sizeof x, a, "tfcap_media") == TFCAP_OK &&
         sized_read(&y, sizeof y, b, "tfcap_media") == TFCAP_OK &&
         light_matches(light_of(&x), light_of(&y));
}

size_t media_count(const media *self) {
  size_t count = self->format ? (size_t)self->info.width * (size_t)self->info.height : 1;
  for (int i = 0; i < self->info.rank; i++) count *= self->info.shape[i];
  return count;
}

bool media_same_coding(const media *a, const media *b) {
  const tfcap_media *x = &a->info, *y = &b->info;
  if (x->format != y->format) return false;
  return !a->format ||
         (x->range == y->range &&
          (a->format->family != FAMILY_YUV || (x->matrix == y->matrix && x->siting == y->siting)));
}

char *media_to_text(const media *self) {
  const tfcap_media *info = &self->info;
  if (self->format) return g_strdup_printf("%s %dx%d", info->format, info->width, info->height);
  GString *text = g_string_new(info->format);
  for (int i = 0; i < info->rank; i++)
    g_string_append_printf(text, "%s%.0zu%s", i ? ", " : "[", info->shape[i],
                           info->shape[i] ? "" : "?");
  return g_string_free(g_string_append_c(text, ']'), FALSE);
}

int field_rows(int rows, field which) {
  return which == FIELD_NONE ? rows : (rows + (which == FIELD_TOP)) / 2;
}
