/* Errors, devices, memory and compiled code: what task graphs and filters are made from.
 * Everything here may be called from any thread. */
#ifndef TFCAP_DEVICE_H
#define TFCAP_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TFCAP_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Conventions
 *
 * - A call that can fail returns a status, and tfcap_last_error() then names the cause. No call
 *   prints, aborts, or changes the calling thread's current CUDA device or context.
 * - A struct that you fill begins with its own size, so that later releases can add fields. Zero
 *   selects a field's default, so set the fields that you do not use to zero. C does that for you
 *   in `tfcap_source source = {sizeof source, text};`
 * - When a call fills a struct of yours, set that struct's `size` first.
 * - What a call makes is yours to free or unref. A const pointer that a call returns is only lent.
 * - Calls that free or unref accept NULL. */

typedef enum tfcap_status {
  TFCAP_OK = 0,
  TFCAP_AGAIN = 1,               /* Not an error: not ready yet, or no room yet. */
  TFCAP_ERROR_INVALID = 2,       /* A bad argument, graph, graph text or file content. */
  TFCAP_ERROR_UNSUPPORTED = 3,   /* This device cannot do it. */
  TFCAP_ERROR_NO_DEVICE = 4,     /* No such GPU, or no driver. */
  TFCAP_ERROR_OUT_OF_MEMORY = 5, /* Device or pinned memory has run out. */
  TFCAP_ERROR_COMPILE = 6,       /* The message holds the compiler's log. */
  TFCAP_ERROR_CALLBACK = 7,      /* A stream callback failed, or did what capture forbids. */
  TFCAP_ERROR_LIMIT = 8,         /* Past a documented limit. */
  TFCAP_ERROR_FILE = 9,          /* A file could not be read. */
  TFCAP_ERROR_DEVICE = 10,       /* CUDA refused a call. The device is still usable. */
  TFCAP_ERROR_DEVICE_LOST = 11,  /* A kernel faulted. Only freeing works from now on. */
} tfcap_status;

/* The message of this thread's latest failure, valid until its next call of tfcap. Never NULL. */
TFCAP_API const char *tfcap_last_error(void);

/* A place in the library's source. Its strings are static. This struct never grows, so it has no
 * `size`. */
typedef struct tfcap_location {
  const char *file, *function;
  int line;
} tfcap_location;

/* Gives the place that found this thread's latest failure. The strings are "" if there has been no
 * failure. */
TFCAP_API tfcap_location tfcap_last_error_location(void);

/* The library's version, such as "1.1.0". */
TFCAP_API const char *tfcap_version(void);

/* Frees text that a call handed over to you. */
TFCAP_API void tfcap_text_free(char *text);

typedef void (*tfcap_release_fn)(void *data);

/* Logs. Nothing is logged for each launch or frame. */

typedef enum tfcap_log_level {
  TFCAP_LOG_ERROR = 1,   /* A call that returns no status was misused. */
  TFCAP_LOG_WARNING = 2, /* The work goes on, but perhaps not as you meant. */
  TFCAP_LOG_INFO = 3,    /* A device, a filter, a compile or a cache hit. */
  TFCAP_LOG_DEBUG = 4,   /* A filter's kernels and copies, and why a graph was instantiated. */
} tfcap_log_level;

typedef struct tfcap_log_entry {
  size_t size;
  tfcap_log_level level;
  const char *topic; /* "device", "compile", "graph", "filter" or "model". Expect others too. */
  const char *text;
  tfcap_location location;
} tfcap_log_entry;

/* A logger is called on the thread that logs, perhaps on several threads at once, and must not call
 * tfcap. The entry is valid until the logger returns. */
typedef void (*tfcap_log_fn)(const tfcap_log_entry *entry, void *data);

/* Sends `fn` the entries of the whole process, up to `level`. There may be several loggers, and
 * adding the same `fn` and `data` again only changes the level. */
TFCAP_API tfcap_status tfcap_add_logger(tfcap_log_level level, tfcap_log_fn fn, void *data);
/* Once this returns, no call of that logger is running or will start. */
TFCAP_API void tfcap_remove_logger(tfcap_log_fn fn, void *data);

/* Devices */

typedef struct tfcap_device tfcap_device;
typedef struct CUstream_st *tfcap_stream; /* A cudaStream_t. The CPU device takes NULL. */

typedef enum tfcap_backend {
  TFCAP_BACKEND_AUTO = 0, /* CUDA where the machine has a GPU, else the CPU. */
  TFCAP_BACKEND_CUDA = 1,
  TFCAP_BACKEND_CPU = 2,
} tfcap_backend;

/* Opens GPU number `index` in its primary context, which the CUDA runtime and PyTorch also use, and
 * gives you one reference. The CPU ignores `index`. Opening a device twice gives the same
 * device. */
TFCAP_API tfcap_status tfcap_device_open(tfcap_backend backend, int index, tfcap_device **out);

/* Gives you a reference to a device that works in your CUcontext. Unless `release` is NULL,
 * `release(data)` is called once the device and all that was made from it are gone. It is not
 * called if this call fails.
 *
 * A context that already has a device gives that device. If the device already holds the same
 * `release` and `data`, the second `release(data)` is called at once. */
struct CUctx_st;
TFCAP_API tfcap_status tfcap_device_wrap(struct CUctx_st *context, tfcap_release_fn release,
                                         void *data, tfcap_device **out);

/* Graphs, modules, filters and allocations each hold their own reference, so you may drop yours
 * while they are in use. */
TFCAP_API tfcap_device *tfcap_device_ref(tfcap_device *device);
TFCAP_API void tfcap_device_unref(tfcap_device *device);

/* These describe a device. Its backend is never AUTO, and its name lives as long as it does. The
 * context of the CPU device is NULL. */
TFCAP_API tfcap_backend tfcap_device_backend(const tfcap_device *device);
TFCAP_API int tfcap_device_index(const tfcap_device *device);
TFCAP_API const char *tfcap_device_name(const tfcap_device *device);
TFCAP_API struct CUctx_st *tfcap_device_context(const tfcap_device *device);

/* Calls `fn` with the device's context current, as for making a cuBLAS handle on it. GPU only. */
TFCAP_API tfcap_status tfcap_device_call(tfcap_device *device, void (*fn)(void *data), void *data);

typedef struct tfcap_device_counters {
  size_t size;
  /* How many modules were compiled, and how many came from the cache on disk. */
  uint64_t compiles, cache_hits;
  uint64_t device_bytes, pinned_bytes; /* Held now. Registered memory counts as pinned. */
} tfcap_device_counters;
/* Gives the device's counters. Set `out->size` first. */
TFCAP_API tfcap_status tfcap_device_get_counters(tfcap_device *device, tfcap_device_counters *out);

/* Memory
 *
 * The environment variables TFCAP_MAX_DEVICE_MIB and TFCAP_MAX_PINNED_MIB limit how much a device
 * may hold. */

typedef enum tfcap_memory {
  TFCAP_MEMORY_PAGEABLE = 0, /* Ordinary host memory, as from malloc. */
  TFCAP_MEMORY_PINNED = 1,   /* Host memory that the GPU copies at full speed. */
  TFCAP_MEMORY_DEVICE = 2,
} tfcap_memory;

/* Allocates zeroed PINNED or DEVICE memory, aligned to 256 bytes. Zero bytes gives NULL. */
TFCAP_API tfcap_status tfcap_alloc(tfcap_device *device, tfcap_memory kind, size_t bytes,
                                   void **out);
/* Frees memory from tfcap_alloc. Wait for the launches that use it first. If this device did not
 * allocate the memory as this kind, the call frees nothing, sets the last error and logs it. */
TFCAP_API void tfcap_free(tfcap_device *device, tfcap_memory kind, void *memory);

/* Pins your own pageable memory, until you unregister it by the same address. Given memory that is
 * not registered, tfcap_unregister only sets the last error and logs it. */
TFCAP_API tfcap_status tfcap_register(tfcap_device *device, void *memory, size_t bytes);
TFCAP_API void tfcap_unregister(tfcap_device *device, void *memory);

/* Gives the address at which kernels can read and write this pinned memory in place, across the
 * bus. The bytes have to lie in one allocation. Gives NULL if kernels cannot reach the first or the
 * last byte, as with pageable memory on a GPU. */
TFCAP_API void *tfcap_device_address(tfcap_device *device, const void *memory, size_t bytes);

/* Compiled code */

typedef struct tfcap_module tfcap_module;
typedef struct tfcap_function tfcap_function;

typedef struct tfcap_source {
  size_t size;
  const char *text;           /* CUDA C++. */
  const char *name;           /* What compile errors call the text. */
  const char *const *kernels; /* Names as in the source, such as "ns::sum<float>". NULL ends it. */
  const char *const *options; /* For NVRTC; the CPU device takes -D, -U and -I. NULL ends it. */
} tfcap_source;

/* Compiles with NVRTC, or for the CPU device with the system's C++ compiler, and gives you one
 * reference to the module. Equal sources share one module on a device, and one entry in the cache
 * on disk. NVRTC finds the toolkit's own headers, such as <cuda_fp16.h>, if they are installed with
 * it.
 *
 * NVRTC is loaded only when the cache lacks a source. If it cannot be loaded then, the call fails
 * with TFCAP_ERROR_COMPILE. */
TFCAP_API tfcap_status tfcap_compile(tfcap_device *device, const tfcap_source *source,
                                     tfcap_module **out);

/* Loads PTX, a cubin or a fatbin, and gives you one reference to the module. GPU only. */
TFCAP_API tfcap_status tfcap_module_load(tfcap_device *device, const void *image, size_t bytes,
                                         tfcap_module **out);

/* These take and drop a reference. tfcap_module_ref returns its argument. */
TFCAP_API tfcap_module *tfcap_module_ref(tfcap_module *module);
TFCAP_API void tfcap_module_unref(tfcap_module *module);

/* Finds a kernel in a module. The function lives as long as the module, and a task that uses it
 * keeps the module alive. After tfcap_compile, `name` is one of the source's `kernels`. After
 * tfcap_module_load, it is the symbol or the plain name, such as "ns::sum<float>", or just "sum" if
 * only one kernel is called that. NULL finds a module's only kernel. */
TFCAP_API tfcap_status tfcap_module_function(tfcap_module *module, const char *name,
                                             tfcap_function **out);

/* Takes a kernel that nvcc compiled into your program, from cudaGetKernel(). The function lives
 * as long as the device. GPU only. */
struct CUkern_st;
TFCAP_API tfcap_status tfcap_function_wrap(tfcap_device *device, struct CUkern_st *kernel,
                                           tfcap_function **out);

#ifdef __cplusplus
}
#endif

#endif
