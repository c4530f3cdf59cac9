/* What the manual's pieces of C take for granted. SNIPPET names the file of one. */
#include <gst/gst.h>
#include <stdio.h>
#include <tfcap/model.h>

int main(void) {
  enum { count = 4 };
  static const char *no_tags[] = {NULL};
  tfcap_device *device = NULL;
  float out[count];
  int16_t samples[count] = {0};
  gst_init(NULL, NULL);
  gst_meta_register_custom("TfcapMeta", no_tags, NULL, NULL, NULL);
  GstBuffer *buffer = gst_buffer_new();
  gst_buffer_add_custom_meta(buffer, "TfcapMeta");
  if (tfcap_device_open(TFCAP_BACKEND_CPU, 0, &device)) return 1;
  tfcap_graph *graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
#ifdef SNIPPET
#include SNIPPET
#endif
  if (tfcap_run(graph, NULL) == TFCAP_OK) tfcap_wait(graph);
  return puts(tfcap_last_error()), *tfcap_last_error() != 0;
}
