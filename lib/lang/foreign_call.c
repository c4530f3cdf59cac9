#include "lang/foreign_call.h"

foreign *foreign_call_new(void) {
  foreign *self = g_new0(foreign, 1);
  self->arguments = g_array_new(FALSE, FALSE, sizeof(argument));
  return self;
}

void foreign_call_free(foreign *self) {
  if (!self) return;
  foreign_code_clear(&self->code);
  g_array_unref(self->arguments);
  g_free(self);
}
