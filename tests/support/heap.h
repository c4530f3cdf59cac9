#pragma once

#include <stddef.h>

/* The bytes that malloc has handed out and not yet got back. */
size_t heap_in_use(void);
