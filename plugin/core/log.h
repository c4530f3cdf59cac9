/* The debug categories. A file that logs defines GST_CAT_DEFAULT as one of them. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(log_element); /* Starts, changes and rebuilds. */
GST_DEBUG_CATEGORY_EXTERN(log_caps);
GST_DEBUG_CATEGORY_EXTERN(log_memory);

/* Also sends the library's log to the category tfcap-library. */
void log_init(void);
