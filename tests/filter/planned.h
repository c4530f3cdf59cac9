/* Plans, for the tests that look inside one. */
#pragma once

#include "codegen/build.h"
#include "filter/frame.h"
#include "ir/infer.h"

enum { MOST_ARGUMENT_BYTES = 32764 };

/* As a filter has them on a GPU with the least shared memory. */
#define USUAL_OPTIONS \
  ((plan_options){.fuses = true, .tunes = true, .argument_bytes = MOST_ARGUMENT_BYTES})

static inline void make_plan_for(plan *out, const char *text, tfcap_filter_config config,
                                 plan_options options) {
  g_autoptr(tfcap_program) program = NULL;
  g_test_message("%s", text ? text : "no graph");
  assert_ok(tfcap_program_parse(text, &program));
  assert_ok(ir_infer_config(&out->ir, program, &config, false));
  plan_build(out, options);
}

/* `to` is the output's format, or NULL to leave it open. */
static inline void make_plan(plan *out, const char *text, tfcap_media in, const char *to,
                             plan_options options) {
  const tfcap_media wanted = {sizeof wanted, to};
  make_plan_for(out, text, (tfcap_filter_config){.input = &in, &wanted}, options);
}
