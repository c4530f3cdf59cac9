/* Turns downloaded rows into the boxes that the application sees. */
#pragma once

#include "ir/ir.h"
#include "media/box_layout.h"

tfcap_box box_of_row(const BoxRow *row, const box_type *type);

/* Maps a box from a grid's pixels to those of the input whose cell holds the box's centre. Returns
 * that cell's item of `origin`, or NULL if the cell shows no input. */
const tfcap_results *box_leave_grid(const ir *program, const step *grid,
                                    const tfcap_results *origin, tfcap_box *box);

/* Fills `out` with a tfcap_box for each used row of the array that step `made` gives. Boxes that
 * were found in a grid go through box_leave_grid. */
void list_boxes(const ir *program, const step *made, const BoxRow *rows,
                const tfcap_results *origin, GArray *out);
