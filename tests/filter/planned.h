/* Plans, for the tests that look inside one. */
#pragma once

#include "filter/frame.h"
#include "plan/plan.h"

/* `to` is the output's format, or NULL to leave it open. */
static inline void make_plan(plan *out, const char *text, tfcap_media in, const char *to,
                             bool fuse) {
  g_autoptr(tfcap_program) program = NULL;
  g_test_message("%s", text ? text : "no graph");
  assert_ok(tfcap_program_parse(text, &program));
  assert_ok(plan_measure(out, program, &in, &(tfcap_media){sizeof in, to}));
  plan_complete(out, fuse, true);
}
