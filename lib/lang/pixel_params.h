/* The parameters of pixel{}, which its call declares by naming them. */
#pragma once

#include "lang/syntax.h"

/* For each parameter, appends a `//!param` line to `directives`, and its declaration as a local
 * constant to `locals`. The declarations take the values from `tfcap_params`. */
tfcap_status pixel_declare_params(const term *call, GString *directives, GString *locals);
