/* Writes the models and labels that the manual's graphs name, into the working directory. They have the
 * shapes of the real ones, and give their input's mean everywhere. */
#include "filter/onnx.h"

#include <string.h>

/* Each of `outputs` is a name and the dimensions that follow the batch. */
static void write_model(const char *path, const char *const *outputs) {
  g_autoptr(GString) text =
      g_string_new("input x float32 batch 3 h w; ReduceMean x > mean axes=1,2,3");
  for (int i = 0; outputs[i]; i++) {
    g_auto(GStrv) words = g_strsplit(outputs[i], " ", -1);
    const char *shape = outputs[i] + strlen(*words);
    const guint rank = g_strv_length(words);
    g_string_append_printf(text,
                           "; output %s float32 batch%s; const ones%d int64 %u = -1%.*s;"
                           "const shape%d int64 %u = 1%s; Reshape mean ones%d > one%d;"
                           "Expand one%d shape%d > %s",
                           *words, shape, i, rank, 2 * (int)(rank - 1), " 1 1 1", i, rank, shape, i,
                           i, i, i, *words);
  }
  onnx_write(path, text->str);
}

static void write_labels(const char *path, int count) {
  g_autoptr(GString) text = g_string_new("person\ncar\n");
  for (int i = 2; i < count; i++) g_string_append_printf(text, "thing %d\n", i);
  g_assert_true(g_file_set_contents(path, text->str, -1, NULL));
}

int main(void) {
  write_model("yolo.onnx", (const char *[]){"output0 84 100", NULL});
  write_model("detr.onnx", (const char *[]){"logits 100 81", "pred_boxes 100 4", NULL});
  write_model("resnet18.onnx", (const char *[]){"logits 1000", NULL});
  write_model("reid.onnx", (const char *[]){"embedding 512", NULL});
  write_model("segmenter.onnx", (const char *[]){"out 21 16 16", NULL});
  write_labels("coco.txt", 80);
  write_labels("imagenet.txt", 1000);
  return 0;
}
