/* Pictures and tiny models whose boxes and classes are known, for the tests of `attach`.
 *
 * Through DETECT, a red picture of 128x64 has a person at 24,16 of 16x16 with a score of 0.9, and a car at
 * 72,28 of 32x24 with 0.8. A green one has a car at 48,24 of 32x16 with 0.6, and a black one has nothing.
 *
 * CLASSIFY gives the logits of cat, dog and fox: 0, 2 and 1 for red, plus 4, 0 and 0 if there is any blue,
 * and 0, 0 and 3 for green. A red picture has blue around the person. */
#pragma once

#include "element/samples.h"
#include "filter/onnx.h"

#define SCENE "video/x-raw,format=RGBA,width=128,height=64,framerate=1000/1"
#define YOLO "scale(32, 32, fit=letterbox, fill=0x000000) | tensor | model('DIR/detector.onnx')"
#define DETECT YOLO " | detections(yolo, labels='DIR/things.txt')"
#define LOGITS "tensor | model('DIR/classifier.onnx')"
#define CLASSIFY LOGITS " | top(2, labels='DIR/animals.txt')"

typedef enum { BLACK, RED, GREEN } Color;

/* Writes the models and their labels, and gives the text with their folder for each DIR. It lasts until the
 * end of the test. */
const char *with_models(const char *text);

/* Makes a picture of this colour, whose timestamp is `number` in milliseconds. */
GstBuffer *scene_buffer(Color color, int number);

/* Each of the named appsrc elements `c0`, `c1` and so on gets so many pictures of its colour, and ends. */
void feed_cameras(GstElement *pipeline, const Color *colors, guint num_cameras, int frames);

/* Checks the buffer's objects and classes, in the order of their ids, against a text such as
 * "person 0.90 24,16 16x16 (cat 0.84 dog 0.11); (fox 0.91)". Classes follow the object that relates
 * to them. */
void assert_analytics(GstBuffer *buffer, const char *expected);

/* The structure for a row of an attached array in the buffer's TfcapMeta. */
const GstStructure *tensor_item(GstBuffer *buffer, const char *id, guint row);
/* Checks that the item has this `id`, or none if `id` is -1. */
void assert_item_id(const GstStructure *item, int id);
/* Gives the buffer in the item's field `metas`. */
GstBuffer *metas_in(const GstStructure *item);
