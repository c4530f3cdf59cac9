/* Boxes that have been downloaded, as the application sees them. */
#pragma once

#include "ir/ir.h"
#include "media/box_layout.h"

tfcap_box box_of_row(const BoxRow *row, const box_type *type);

/* Takes a box from a grid to the input of the cell that its centre is in, and gives that item of `origin`.
 * NULL if the cell shows no input. */
const tfcap_results *box_leave_grid(const ir *program, const step *grid,
                                    const tfcap_results *origin, tfcap_box *box);

/* Lists the rows in use of the array of boxes that step `made` gives. Those that were found in a grid are
 * taken on to the inputs of its cells, by the items of `origin`. */
void list_boxes(const ir *program, const step *made, const BoxRow *rows,
                const tfcap_results *origin, GArray *out);
