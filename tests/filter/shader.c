/* Vector arithmetic and the shader helpers in stage code. */
#include "filter/frame.h"

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  return g_test_run();
}
