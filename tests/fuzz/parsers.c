/* A libFuzzer target for the three parsers; the first byte picks one. What parses is also planned.
 * docs/contributing.md has the commands. */
#include "filter/plan/plan.h"

static void plan_program(tfcap_program *program) {
  tfcap_media in = {sizeof in, "NV12", 64, 48}, out = {sizeof out};
  g_auto(plan) planned = {0};
  if (plan_measure(&planned, program, &in, &out) != TFCAP_OK) return;
  plan_complete(&planned, true);
  g_free(plan_dot(&planned));
}

static void parse_graph(const char *text) {
  g_autoptr(tfcap_program) program = NULL;
  if (tfcap_program_parse(text, &program) == TFCAP_OK) plan_program(program);
}

static void parse_stage(const char *text) {
  g_autoptr(stage) parsed = NULL;
  if (stage_parse(text, "fuzzed.cu", false, &parsed) != TFCAP_OK) return;
  g_autofree char *graph = g_strconcat(
      "use 'fuzzed.cu'; ", *parsed->info.example ? parsed->info.example : parsed->info.name, NULL);
  if (g_file_set_contents_full("fuzzed.cu", text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    parse_graph(graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
  if (bytes == 0) return 0;
  g_autofree char *text = clean_text((const char *)data + 1, (gssize)bytes - 1);
  g_auto(value) table = {0};
  if (data[0] == 's')
    parse_stage(text);
  else if (data[0] == 'c')
    (void)cube_parse(text, "fuzzed.cube", &table);
  else
    parse_graph(text);
  return 0;
}
