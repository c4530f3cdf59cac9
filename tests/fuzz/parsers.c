/* A libFuzzer target for the parsers; the first byte picks one. What parses is also planned.
 * docs/contributing.md has the commands. */
#include "codegen/build.h"
#include "codegen/dot.h"
#include "files/array_file.h"
#include "files/cube.h"
#include "files/hald.h"
#include "files/npy.h"
#include "files/orientation.h"
#include "files/picture.h"
#include "foreign/device_code.h"
#include "ir/infer.h"
#include "kernel_name.h"
#include "lang/directives.h"

static void plan_program(tfcap_program *program, tfcap_media in) {
  g_auto(plan) planned = {0};
  if (ir_infer(&planned.ir, program, &in, &(tfcap_media){sizeof in}) != TFCAP_OK) return;
  plan_build(&planned, (plan_options){true, true});
  g_free(plan_dot(&planned, NULL));
  (void)ir_resize(&planned.ir, 4096, &(bool){false});
}

/* Three items of two kinds, with the first named input and output that the program has. */
static void plan_batch(tfcap_program *program) {
  const tfcap_media plain = {sizeof plain, "NV12", 64, 48},
                    other = {sizeof other, "RGBA", 64, 48, .interlaced = true};
  const tfcap_item_kind kinds[] = {{sizeof *kinds, &plain}, {sizeof *kinds, &other}};
  tfcap_named_media named[2] = {{0}};
  tfcap_port listed = {sizeof listed};
  for (size_t i = 2; tfcap_program_port(program, i, &listed); i++)
    if (listed.kind <= TFCAP_PORT_OUTPUT && !named[listed.kind].name)
      named[listed.kind] =
          (tfcap_named_media){sizeof *named, listed.name, listed.kind ? NULL : &plain};
  for (size_t count = 1; count <= G_N_ELEMENTS(kinds); count++) {
    const tfcap_filter_config config = {sizeof config,
                                        .inputs = &named[0],
                                        &named[1],
                                        named[0].name != NULL,
                                        named[1].name != NULL,
                                        3,
                                        kinds,
                                        count};
    g_auto(plan) planned = {0};
    if (ir_infer_config(&planned.ir, program, &config, false) != TFCAP_OK) return;
    plan_build(&planned, (plan_options){true, true});
    g_free(plan_dot(&planned, NULL));
  }
}

static void parse_graph(const char *text) {
  g_autoptr(tfcap_program) program = NULL;
  if (tfcap_program_parse(text, &program) != TFCAP_OK) return;
  plan_program(program, (tfcap_media){sizeof(tfcap_media), "NV12", 64, 48});
  plan_program(program, (tfcap_media){sizeof(tfcap_media), "float32", .rank = 2, {0, 2}});
  plan_batch(program);
  (void)tfcap_program_sizing(program, NULL, &(tfcap_sizing){sizeof(tfcap_sizing)});
}

static void parse_npy(const uint8_t *data, size_t bytes) {
  g_autoptr(GBytes) content = g_bytes_new(data, bytes);
  array_file array = {0};
  if (npy_parse(content, &array) == TFCAP_OK) g_bytes_unref(array.data);
}

static void parse_picture(const uint8_t *data, size_t bytes, lut_file *table) {
  g_autoptr(GBytes) content = g_bytes_new(data, bytes);
  const array_parser parse = picture_find_parser(content);
  array_file picture = {0};
  if (!parse || parse(content, &picture) != TFCAP_OK) return;
  orientation_apply(&picture);
  (void)lut_from_hald(&picture, table);
  g_bytes_unref(picture.data);
}

static void parse_cuda(char *text) {
  g_autoptr(GString) notes = g_string_new(NULL);
  g_autofree char *only = NULL, *named = NULL, *copy = g_strdup(text);
  (void)device_code_extract(text, NULL, true, &only, notes);
  (void)device_code_extract(copy, "fx::k<1>", false, &named, notes);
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
  lut_file table = {0};
  if (data[0] == 's')
    parse_stage(text);
  else if (data[0] == 'n')
    parse_npy(data + 1, bytes - 1);
  else if (data[0] == 'p')
    parse_picture(data + 1, bytes - 1, &table);
  else if (data[0] == 'e')
    (void)orientation_from_exif(data + 1, bytes - 1);
  else if (data[0] == 'k')
    parse_cuda(text);
  else if (data[0] == 'm')
    g_free(kernel_name_of_symbol(text));
  else if (data[0] == 'c')
    (void)lut_parse_cube(text, "fuzzed.cube", &table);
  else
    parse_graph(text);
  g_bytes_unref(table.entries);
  return 0;
}
