/* Filters 640x360 RGB frames from stdin to stdout, with no GStreamer.
 *   gcc frames.c $(pkg-config --cflags --libs tfcap) && ./a.out 'blur(2)' <in.rgb >out.rgb */
#include "check.h"

#include <tfcap/filter.h>

enum { WIDTH = 640, HEIGHT = 360, BYTES = 3 * WIDTH * HEIGHT, IN_FLIGHT = 4 };

int main(int argc, char **argv) {
  tfcap_device *device;
  tfcap_program *program;
  tfcap_filter *filter;
  tfcap_media media = {sizeof media, "RGB", WIDTH, HEIGHT};
  tfcap_filter_config config = {sizeof config, &media, &media, IN_FLIGHT};
  char(*buffers)[2][BYTES];
  check(tfcap_device_open(TFCAP_BACKEND_AUTO, 0, &device));
  check(tfcap_program_parse(argc > 1 ? argv[1] : "invert", &program));
  check(tfcap_filter_new(device, program, &config, &filter));
  check(tfcap_alloc(device, TFCAP_MEMORY_PINNED, IN_FLIGHT * sizeof *buffers, (void **)&buffers));

  int sent = 0, written = 0;
  while (true) {
    char *in = buffers[sent % IN_FLIGHT][0], *out = buffers[sent % IN_FLIGHT][1];
    tfcap_frame frame = {sizeof frame, .number = sent, .user = out};
    if (sent - written < IN_FLIGHT && fread(in, BYTES, 1, stdin)) {
      check(tfcap_media_planes(&media, in, TFCAP_MEMORY_PINNED, frame.in));
      check(tfcap_media_planes(&media, out, TFCAP_MEMORY_PINNED, frame.out));
      check(tfcap_filter_submit(filter, &frame));
      sent++;
    } else {
      if (written == sent) break;
      check(tfcap_filter_receive(filter, true, &frame.user));
      if (!fwrite(frame.user, BYTES, 1, stdout)) break;
      written++;
    }
  }
  (void)fprintf(stderr, "%d frames on %s\n", written, tfcap_device_name(device));
  tfcap_filter_free(filter);
  tfcap_free(device, TFCAP_MEMORY_PINNED, buffers);
  tfcap_program_unref(program);
  tfcap_device_unref(device);
  return written != sent;
}
