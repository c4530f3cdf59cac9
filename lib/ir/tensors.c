#include "ir/tensors.h"

/* Each output remembers the size of the picture that the model's first input was made from. */
static tfcap_status take_tensor(step *made, const tfcap_tensor *tensor, const value_type *from) {
  tfcap_media array = tensor_media(tensor);
  array.width = from->data.info.width, array.height = from->data.info.height;
  return type_set_data(&made->type, &array);
}

tfcap_status infer_model(const ir *self, step *made) {
  const stage *def = step_stage(made);
  signature *tensors = made->tensors;
  *tensors = (signature){def->num_inputs};
  for (int i = 0; i < def->num_inputs; i++) {
    const value_type *given = input_type(self, made, i);
    if (!type_is_array(given)) return type_refuse(given, "an array, as from tensor");
    if (given->open) return type_refuse(given, "an array of a fixed size");
    tensors->inputs[i] = tensor_of(i ? def->inputs[i] : NULL, &given->data.info);
  }
  TRY(model_describe(def->call->code.model, tensors));
  return take_tensor(made, tensors->outputs, input_type(self, made, 0));
}

tfcap_status infer_output(const ir *self, step *made) {
  const step *owner = step_input(self, made, 0);
  int index = 0;
  TRY_AT(signature_find_output(owner->tensors, made->node->output_name, &index), "%s",
         owner->node->label);
  if (index == 0) made->result = owner->result;
  return take_tensor(made, &owner->tensors->outputs[index], &owner->type);
}

size_t output_offset(const ir *self, const step *pick) {
  const signature *tensors = step_input(self, pick, 0)->tensors;
  int index = 0;
  /* Inference has already found this output. */
  (void)signature_find_output(tensors, pick->node->output_name, &index);
  return signature_offset(tensors, index);
}
