/* The tfcap element: one stream in, and one or more out. */
#pragma once

#include <gst/base/gstbasetransform.h>

G_DECLARE_FINAL_TYPE(GstTfcap, gst_tfcap, GST, TFCAP, GstBaseTransform)
