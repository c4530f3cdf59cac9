/* Writes small ONNX files, so that the tests need no weights. */
#pragma once

#include <glib.h>

/* Gives the path of a file that lasts until the end of the test. Its statements are separated by semicolons,
 * and their words by spaces:
 *
 *     input x float32 batch 3 8 8      a dimension is a number or a name
 *     output y float16 batch 3
 *     const w float32 1 3 = 0.5 1 2    float32 or int64
 *     Transpose x > t perm=0,2,3,1     inputs, outputs and attributes, where a comma makes a list
 *
 * The operators are those of opset 17. */
const char *onnx_file(const char *name, const char *statements);

/* The same for a program that is no test. */
void onnx_write(const char *path, const char *statements);

/* Skips the test, and gives false, in a build or on a machine without ONNX Runtime for this device. */
struct tfcap_device;
gboolean needs_onnx(struct tfcap_device *device);
