/* The tfcapmix element: many streams in, and one or more out. */
#pragma once

#include <gst/base/gstaggregator.h>

G_DECLARE_FINAL_TYPE(GstTfcapMix, gst_tfcap_mix, GST, TFCAP_MIX, GstAggregator)
