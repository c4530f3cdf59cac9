/* The ops that put results into memory that is not their own: an output's, or that of a gathered batch. */
#pragma once

#include "ir/lowering.h"

void lower_output(const lowering *self, int port_index);

/* For a step that is a part, a blank or a whole. */
void lower_gathering(const lowering *self, const step *lowered);

/* Makes a pack keep the frame's samples where stages with gates have left its pixels as they are. */
void keep_samples(const lowering *self, op *pack);

/* Lets foreign code use the port's own memory in place of the op's, whenever that suits it. */
void let_borrow(op *borrower, const step *taker, int port_index);
