/* Lowers what the stages that make and take boxes need besides their own ops. */
#pragma once

#include "ir/lowering.h"
#include "media/box_layout.h"

/* The working memory that `detections` needs for each candidate. It lies after the result. */
enum { CANDIDATE_BYTES = 2 * sizeof(CandidateLayout) + sizeof(int) };

/* Gives 0 unless the step is one of `detections`. */
size_t count_candidates(const ir *self, const step *decoder);

/* Lets an OP_DECODE read where its pictures were cut out, if they are crops. */
void add_crops_edge(const lowering *self, op *decoder);

/* Gives a step that takes boxes its regions, and for `draw` its text. */
void lower_placing(const lowering *self, const step *taker);
