/* The ops that put results into memory that is not their own: an output's, or that of a gathered
 * batch. */
#pragma once

#include "ir/lowering.h"

void lower_output(const lowering *self, int port_index);

/* Lowers a step whose role is ROLE_PART, ROLE_BLANK or ROLE_WHOLE. */
void lower_gathering(const lowering *self, const step *lowered);

/* Makes a pack op copy the source's own samples wherever stages with gates have left the pixels
 * unchanged. */
void keep_samples(const lowering *self, op *pack);

/* Lets foreign code use the port's memory in place of the op's, in frames where its layout suits
 * that code. */
void let_borrow(op *borrower, const step *taker, int port_index);
