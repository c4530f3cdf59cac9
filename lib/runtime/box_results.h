/* Boxes that have been downloaded, as the application sees them. */
#pragma once

#include "ir/ir.h"
#include "media/box_layout.h"

tfcap_box box_of_row(const BoxRow *row, const box_type *type);

/* Lists the rows in use of the array of boxes that step `made` gives. Those that were found in a grid are
 * taken on to the inputs of its cells, by the items of `origin`. */
void list_boxes(const ir *program, const step *made, const BoxRow *rows,
                const tfcap_results *origin, GArray *out);
