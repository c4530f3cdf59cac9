#include "filter/boxed.h"

#include <math.h>

const char *text_of(const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *text = g_strdup_vprintf(format, values);
  va_end(values);
  g_test_queue_free(text);
  return text;
}

tfcap_array floats(const char *name, const float *values, size_t count) {
  return (tfcap_array){sizeof(tfcap_array), name, "float32", values, 1, {count}};
}

tfcap_array regions_of(const char *name, const float (*rows)[6], size_t count) {
  return (tfcap_array){sizeof(tfcap_array), name, "float32", rows, 2, {count, 6}};
}

outcome run_with(tfcap_device *device, const char *text, const frame *in, const char *format,
                 const tfcap_array *arrays, size_t count) {
  tfcap_filter *filter = NULL;
  tfcap_media made = {sizeof made, format};
  g_test_message("%s", text);
  assert_ok(
      try_filter(device, text, (tfcap_filter_config){.input = &in->media, &made, 1}, &filter));
  g_test_queue_destroy((GDestroyNotify)tfcap_filter_free, filter);
  assert_ok(tfcap_filter_output(filter, 0, &made));
  const frame *out = frame_new(made, 0, 99);
  tfcap_frame pair = frame_pair(in, out);
  pair.arrays = arrays, pair.num_arrays = count;
  run_frame(filter, &pair);
  g_assert_cmpuint(stats_of(filter).launches, ==, 1);
  return (outcome){out, tfcap_filter_results(filter)};
}

void assert_box(const tfcap_box *actual, const double expected[6]) {
  const double found[] = {actual->x,      actual->y,     actual->width,
                          actual->height, actual->score, (double)actual->class_index};
  for (int i = 0; i < 6; i++)
    if (!(fabs(found[i] - expected[i]) < (i < 4 ? 1e-3 : 1e-5)))
      g_error("number %d of a box is %g, and not %g", i, found[i], expected[i]);
}
