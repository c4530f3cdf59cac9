/* The demo's sheet: captioned panels in rows, saved as a PNG file. */
#pragma once

#include <gst/gst.h>

typedef struct Sheet Sheet;

Sheet *sheet_new(int columns, int rows);
void sheet_free(Sheet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Fills the next panel with a picture in RGBA. */
void sheet_add_picture(Sheet *self, const char *title, const char *caption, GstSample *picture);
/* Fills the next panel with the three planes of a tensor of uint8[1, 3, side, side]. */
void sheet_add_tensor(Sheet *self, const char *title, const char *caption, GstSample *tensor,
                      int side);

gboolean sheet_save(const Sheet *self, const char *path, GError **error);
