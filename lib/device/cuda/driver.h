/* The CUDA driver, reached through cudart so that nothing links libcuda.
 *
 * The driver's calls are used rather than the runtime's because they read and patch any captured
 * kernel, keep their signatures across toolkits, and leave no error state on the caller's
 * thread. */
#pragma once

#include "device/device.h"

#include <cuda.h>
#include <cudaTypedefs.h>

/* Each call, with the CUDA version that gave it the signature used here. */
#define DRIVER_CALLS(X)                     \
  X(CtxGetCurrent, 4000)                    \
  X(CtxGetDevice, 2000)                     \
  X(CtxPopCurrent, 4000)                    \
  X(CtxPushCurrent, 4000)                   \
  X(DeviceGet, 2000)                        \
  X(DeviceGetAttribute, 2000)               \
  X(DeviceGetCount, 2000)                   \
  X(DeviceGetName, 2000)                    \
  X(DevicePrimaryCtxRelease, 11000)         \
  X(DevicePrimaryCtxRetain, 7000)           \
  X(EventCreate, 2000)                      \
  X(EventDestroy, 4000)                     \
  X(EventElapsedTime, 2000)                 \
  X(EventQuery, 2000)                       \
  X(EventRecord, 2000)                      \
  X(EventSynchronize, 2000)                 \
  X(FuncGetAttribute, 2020)                 \
  X(FuncGetName, 12030)                     \
  X(FuncGetParamInfo, 12040)                \
  X(FuncSetAttribute, 9000)                 \
  X(GetErrorString, 6000)                   \
  X(GraphAddDependencies, 12030)            \
  X(GraphAddKernelNode, 12000)              \
  X(GraphAddNode, 12020)                    \
  X(GraphConditionalHandleCreate, 12030)    \
  X(GraphCreate, 10000)                     \
  X(GraphDestroy, 10000)                    \
  X(GraphDestroyNode, 10000)                \
  X(GraphExecDestroy, 10000)                \
  X(GraphExecKernelNodeSetParams, 12000)    \
  X(GraphExecNodeSetParams, 12020)          \
  X(GraphExecUpdate, 12000)                 \
  X(GraphHostNodeGetParams, 10000)          \
  X(GraphInstantiateWithFlags, 11040)       \
  X(GraphInstantiateWithParams, 12000)      \
  X(GraphKernelNodeGetAttribute, 11000)     \
  X(GraphKernelNodeGetParams, 12000)        \
  X(GraphLaunch, 10000)                     \
  X(GraphMemcpyNodeGetParams, 10000)        \
  X(GraphMemsetNodeGetParams, 10000)        \
  X(GraphNodeGetDependencies, 12030)        \
  X(GraphNodeGetType, 10000)                \
  X(GraphNodeSetEnabled, 11060)             \
  X(GraphNodeSetParams, 12020)              \
  X(Init, 2000)                             \
  X(KernelGetFunction, 12000)               \
  X(MemAlloc, 3020)                         \
  X(MemFree, 3020)                          \
  X(MemFreeHost, 2000)                      \
  X(MemHostAlloc, 2020)                     \
  X(MemHostRegister, 6050)                  \
  X(MemHostUnregister, 4000)                \
  X(MemsetD8Async, 3020)                    \
  X(ModuleEnumerateFunctions, 12040)        \
  X(ModuleGetFunction, 2000)                \
  X(ModuleGetFunctionCount, 12040)          \
  X(ModuleLoadDataEx, 2010)                 \
  X(ModuleUnload, 2000)                     \
  X(PointerGetAttribute, 4000)              \
  X(StreamBeginCapture, 10010)              \
  X(StreamBeginCaptureToGraph, 12030)       \
  X(StreamCreate, 2000)                     \
  X(StreamDestroy, 4000)                    \
  X(StreamEndCapture, 10000)                \
  X(StreamGetCaptureInfo, 12030)            \
  X(StreamIsCapturing, 10000)               \
  X(StreamQuery, 2000)                      \
  X(StreamSynchronize, 2000)                \
  X(StreamUpdateCaptureDependencies, 11030) \
  X(StreamWaitEvent, 3020)                  \
  X(ThreadExchangeStreamCaptureMode, 10010)

typedef struct {
#define DECLARE(name, version) PFN_cu##name##_v##version name;
  DRIVER_CALLS(DECLARE)
#undef DECLARE
} driver_calls;

/* Usable once driver_load has succeeded. */
extern driver_calls cu;
tfcap_status driver_load(void);

typedef struct {
  tfcap_device base;
  CUdevice handle;
  bool holds_primary;
  int architecture; /* 90 for sm_90. */
  int max_shared;
  gsize join_is_loaded; /* For g_once_init_enter. */
  CUmodule join_module;
  CUfunction join_kernel; /* Of NODE_JOIN. NULL if the driver has refused it. */
  int fault;              /* The CUresult that lost the device; atomic. */
} cuda_device;

/* Turns the result of a driver call into a status. `call` names it in the message, and may include
 * its arguments. */
tfcap_status driver_status(tfcap_device *device, CUresult result, const char *call);

/* Makes the device's context current, and returns whether to pop it again. */
bool driver_push(tfcap_device *device);
void driver_pop(bool pushed);

void driver_enter(tfcap_device *device);
CUresult driver_leave(CUresult result);

/* These make one driver call in the device's context. CU_QUIET is for cleaning up and for queries:
 * it gives CUDA's result and leaves the thread's last error alone. */
#define CU_QUIET(device, call) (driver_enter(device), driver_leave(cu.call))
#define CU(device, call) driver_status(device, CU_QUIET(device, call), #call)

/* For calls on graphs and nodes that neither need a context nor disturb a capture. */
#define CU_ANYWHERE(device, call) driver_status(device, cu.call, #call)

/* Each file fills in its part of the interface. */
void cuda_capture_ops(device_ops *ops);
void cuda_code_ops(device_ops *ops);
void cuda_graph_ops(device_ops *ops);
