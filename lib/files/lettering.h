/* Renders the text of `draw` from a font. */
#pragma once

#include "base.h"

/* Gives a TextLayout followed by its strips. `size` is in pixels. `font` and `names` may be
 * NULL. */
GBytes *lettering_render(const char *font, int size, bool shows_names, const char *const *names);
