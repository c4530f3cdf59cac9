/* `capture`: a library that puts its work on a stream. */
#pragma once

#include "foreign/foreign.h"

extern const foreign_class capture_class;
