#pragma once

#include <tfcap/tfcap.h>

#ifdef __cplusplus
extern "C"
#endif
    tfcap_status
    set_squares(tfcap_task *task, int *out, int count);
