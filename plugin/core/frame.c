#include "frame.h"

void frame_begin(Frame *self, const Setup *setup) {
  if (setup->num_inputs > self->input_room)
    self->inputs = g_renew(FrameInput, self->inputs, self->input_room = setup->num_inputs);
  if (setup->num_outputs > self->output_room)
    self->outputs = g_renew(FrameOutput, self->outputs, self->output_room = setup->num_outputs);
  *self = (Frame){setup, self->inputs, self->outputs, self->input_room, self->output_room};
  for (guint i = 0; i < setup->num_inputs; i++) self->inputs[i] = (FrameInput){0};
  for (guint i = 0; i < setup->num_outputs; i++) self->outputs[i] = (FrameOutput){0};
}

void frame_unmap(Frame *self) {
  for (guint i = 0; i < self->setup->num_inputs; i++)
    if (self->inputs[i].map.buffer) mapping_close(&self->inputs[i].map);
  for (guint i = 0; i < self->setup->num_outputs; i++)
    if (self->outputs[i].map.buffer) mapping_close(&self->outputs[i].map);
}

void frame_clear(Frame *self) {
  frame_unmap(self);
  for (guint i = 0; i < self->setup->num_inputs; i++) {
    gst_clear_buffer(&self->inputs[i].buffer);
    g_clear_pointer(&self->inputs[i].regions, g_array_unref);
  }
  for (guint i = 0; i < self->setup->num_outputs; i++) gst_clear_buffer(&self->outputs[i].buffer);
  gst_clear_message(&self->message);
}

void frame_free_storage(Frame *self) {
  g_free(self->inputs);
  g_free(self->outputs);
}
