// The memory of outputs, which goes to another frame once all its users are done.
#pragma once

#include "calls.hpp"

void bind_pool(nb::module_ &module);
