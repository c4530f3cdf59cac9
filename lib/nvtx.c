#include "nvtx.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <glib.h>
#include <nvtx3/nvToolsExt.h>

static void *initialize(void *unused G_GNUC_UNUSED) {
  nvtxInitialize(NULL);
  return NULL;
}

void nvtx_push(const char *name) {
  /* NVTX would initialize itself, but it then writes its table of functions while other threads
   * read it. */
  static GOnce once = G_ONCE_INIT;
  g_once(&once, initialize, NULL);
  nvtxRangePushA(name);
}

void nvtx_pop(void) { nvtxRangePop(); }
#else
void nvtx_push(const char *name) { (void)name; }
void nvtx_pop(void) {}
#endif
