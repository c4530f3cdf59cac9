/* Statements that read their own result from the frame before. */
#pragma once

#include "lang/program.h"

/* What `fed_back` holds until the statement's last node is known. */
enum { FEEDBACK_PENDING = -1 };

/* Completes the statement whose nodes are those from `first` on, and whose result is `*result`. It
 * chooses the picture that stands in for the result on a first frame, and reorders the nodes so
 * that this picture comes before its users. */
void program_close_feedback(tfcap_program *program, int first, int *result);
