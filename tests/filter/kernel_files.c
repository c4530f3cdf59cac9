/* Kernels from files that were written for nvcc, and from PTX, cubins and fatbins. */
#include "device/cuda/nvrtc_compile.h"
#include "foreign/device_code.h"
#include "foreign/kernel_file.h"
#include "foreign/kernel_source.h"
#include "kernel_name.h"
#include "support/check.h"

#include <glib/gstdio.h>
#include <nvrtc.h>

enum { THREADS = 32 };

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define I "threadIdx.x"

/* Thread i of its kernel has to write `factor * i + term` to the ints that it is given. */
typedef struct {
  const char *title, *name;
  int factor, term;
  const char *text;
  const char *gpu_only; /* What the CPU device has to refuse. */
} style;

static const style styles[] = {
    {"program", NULL, 3, 1,
     "#include <stdio.h>\n#include <stdlib.h>\n#include <iostream>\n#include <vector>\n"
     "#include <algorithm>\n#include <cuda.h>\n#include <cuda_runtime.h>\n"
     "#include \"device_launch_parameters.h\"\n#include <helper_cuda.h>\n"
     "using namespace std;\nusing namespace std::chrono;\nusing std::cout;\n"
     "#define CHECK(call) do { cudaError_t e = (call); \\\n if (e) exit(1); } while (0)\n"
     "static cudaStream_t stream;\nint *out = NULL;\nvector<int> i(3), host{1, 2};\n"
     "const std::string step = \"}\";\nconst int TERM = 1;\nconst int UNUSED = rand();\n"
     "__global__ void fill(int *out);\n"
     "void fill(vector<int> &v, dim3 grid = dim3(1)) { fill<<<grid, 32, 0, stream>>>(out); }\n"
     "__global__ void fill(int *out) { register int i = " I
     ", step = 3; out[i] = step * i + TERM; }\n"
     "int main() try {\n#pragma omp parallel for\n"
     "  for (int n = 0; n < 1'000; n++) cout << '{' << R\"x(\")}\n)x\"; // }\n"
     "  CHECK(cudaDeviceSynchronize());\n} catch (...) { return 1; }\n"},
    {"c-library", "k", 1, 255 + 3 + 4 + 2 + 127,
     "#include <stdint.h>\n#include <math.h>\n#include <float.h>\n#include <limits.h>\n"
     "#include <cassert>\n#include <cstdio>\n#include <limits>\nusing namespace std;\n"
     "__global__ void k(int32_t *out) {\n  std::size_t i = " I ";\n  assert(i < INT_MAX);\n"
     "  if (out[i] > FLT_MAX || !isnan(NAN) || !isinf(INFINITY)) printf(\"wrong\");\n"
     "  out[i] = i + (uint8_t)UINT64_MAX + (uint)M_PI + std::sqrt(16.f) + min(std::max(1, 2), 5) "
     "+\n"
     "           std::numeric_limits<int8_t>::max();\n}\n"},
    {"classes", "k", 2, 7,
     "#include <string>\n#ifdef __CUDACC__\n#define BOTH __host__ __device__\n#else\n"
     "#define BOTH\n#endif\n#define INLINE BOTH __forceinline__\n#define ALIGN(n) __align__(n)\n"
     "#define FIELD(type, name) type name\n"
     "class Timer { cudaEvent_t start; public: Timer() { cudaEventCreate(&start); } } timer;\n"
     "struct Base { int a; Base() = default; BOTH Base(int a) : a{a} {} };\n"
     "template <class T, int N = (2 > 1)> class ALIGN(8) Line final : public Base {\n"
     "  FIELD(T, b);\n  static std::string label;\npublic:\n  enum class Axis : int { X, Y = 7 };\n"
     "  INLINE Line(int a, T b) : Base(a), b{b} {}\n"
     "  explicit Line(const std::string &s) : Base(s.size()), b{0} {}\n"
     "  friend std::ostream &operator<<(std::ostream &o, const Line &l) { return o << l.b; }\n"
     "  void print() const;\n  INLINE T operator()(int x) const { return at(x); }\n"
     "  BOTH T at(int x) const;\n};\n"
     "template <class T, int N> void Line<T, N>::print() const { std::cout << b; }\n"
     "template <class T, int N> BOTH T Line<T, N>::at(int x) const { return a * x + b; }\n"
     "INLINE short2 operator+(short2 a, short2 b) { return make_short2(a.x + b.x, a.y + b.y); }\n"
     "__global__ void k(int *out) {\n  dim3 at = threadIdx;\n"
     "  short2 s = make_short2(1, 0) + make_short2(1, 0);\n"
     "  out[at.x] = Line<int>(s.x, (int)Line<int>::Axis::Y)(at.x);\n}\n"},
    {"c-types", "k", 5, 9,
     "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
     "typedef struct { int factor, term; } line, *line_pointer;\nenum { FIRST, SECOND };\n"
     "typedef int (*operation)(int, int);\ntypedef int row[2];\nconst int one(1);\n"
     "__constant__ line lines[2] = {{0, 0}, {5, 8}};\nstatic __device__ row zeros;\n"
     "__device__ int add(int a, int b) { return a + b; }\n"
     "__global__ void __launch_bounds__(64) k(int *__restrict__ out) {\n  operation f = add;\n"
     "#pragma unroll\n  for (int n = 0; n < one; n++)\n"
     "    out[" I "] = f(lines[SECOND].factor * " I ", lines[SECOND].term + one + zeros[n]);\n}\n"
     "void launch(int *out) { k<<<1, 32>>>(out); }\n#ifdef __cplusplus\n}\n#endif\n"},
    {"namespaces", "k", 1, 4,
     "namespace lib::detail { constexpr int twice(int x) { return 2 * x; } cv::Mat image; }\n"
     "namespace fx { namespace d = lib::detail; using namespace cv; namespace {\n"
     "static __global__ void k(int *out) { out[" I "] = " I " + d::twice(2); }\n} }\n"
     "__global__ void barrier() { __syncthreads(); }\n"},
    {"template", "scale<Sample, 256>", 256, 4,
     "typedef float Sample;\ntemplate <class T> struct Size;\n"
     "template <> struct Size<float> { static const int bytes = 4; };\n"
     "template <typename T, unsigned N>\n"
     "__global__ void scale(int *out) { out[" I "] = T(N) * " I " + Size<T>::bytes; }\n"
     "template <class T> void launch(int *out) { scale<T, 1><<<1, 1>>>(out); }\n"
     "template void launch<float>(int *);\ntemplate __global__ void scale<float, 2>(int *);\n"},
    {"conditions", NULL, 1, 2,
     "#if 0\nit's not { code\n__global__ void old() {}\n#endif\n"
     "#ifdef _WIN32\n#include <windows.h>\nint wmain() {\n#else\nint main() {\n#endif\n}\n"
     "#if CUDART_VERSION < 9000\n__global__ void k(int *out) { int term = 1;\n#else\n"
     "__global__ void k(int *out) { int term = 2;\n#endif\n  out[" I "] = " I " + term;\n}\n"},
    {"macros", "fx::times_3", 3, 0,
     "#define BEGIN namespace fx {\n#define END }\nBEGIN\nREGISTER_PLUGIN(times)\n"
     "#define OPERATION(name, sign) __device__ int name(int a, int b) { return a sign b; }\n"
     "#define KERNEL(n) __global__ void times_##n(int *out) { out[" I "] = mul(n, " I "); }\n"
     "#define LAUNCHER(n) void launch_##n(int *out) { times_##n<<<1, 1>>>(out); }\n"
     "OPERATION(mul, *)\nKERNEL(2)\nKERNEL(3)\nLAUNCHER(3)\nEND\n"},
    {"macro-namespace", "fx::k", 1, 0,
     "#define BEGIN namespace fx {\n#define END }\n"
     "BEGIN\n__global__ void k(int *out) { out[" I "] = " I "; }\nEND\n"},
    {"library-names", "swap", 1, 6,
     "using namespace std;\nusing std::vector;\nusing std::min;\n__constant__ int unused;\nstruct "
     "cuComplex { int r, vector; };\n"
     "__global__ void swap(int *out) { cuComplex c = {6}; out[" I "] = " I " + c.r; }\n"},
    {"complex", NULL, 4, -8,
     "#include <cufft.h>\n#include <cuComplex.h>\ncufftHandle plan;\n__global__ void k(int *out) "
     "{\n"
     "  cufftComplex a = make_cuComplex(" I ", 2), b = make_cuComplex(4, 4);\n"
     "  out[" I "] = lrintf(cuCrealf(cuCmulf(cuCdivf(cuCmulf(a, b), b), b)));\n}\n"},
    {"intrinsics", NULL, 3, 31 + 4 + 1 + 5 + 9,
     "__global__ void k(int *out) {\n  int *cell = out + " I ";\n  atomicCAS(cell, 0, 9);\n"
     "  atomicAdd(cell, __mul24(3, " I
     ") + __clz(1) + __ffs(8) + __brev(1u << 31) + __sad(2, 7, 0));\n}\n"},
    {"shared", NULL, -1, THREADS - 1,
     "__global__ void k(int *out) {\n  __shared__ int tile[32];\n  tile[" I "] = " I ";\n"
     "  __syncthreads();\n  out[" I "] = tile[31 - " I "];\n}\n",
     "__shared__"},
    {"dynamic-shared", NULL, -1, THREADS - 1,
     "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n"
     "extern __shared__ int tile[];\n__global__ void k(int *out) {\n  tile[" I "] = " I ";\n"
     "  cg::sync(cg::this_thread_block());\n  out[" I "] = tile[31 - " I "];\n}\n",
     "__shared__"},
    {"shuffle", NULL, -1, THREADS - 1,
     "__global__ void k(int *out) { out[" I "] = __shfl_xor_sync(~0u, " I ", 31); }",
     "__shfl_xor_sync"},
    {"assembly", NULL, 1, 0,
     "__global__ void k(int *out) { asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(out[" I
     "])); }",
     "asm"},
    {"half", NULL, 2, 0,
     "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n__global__ void k(int *out) {\n"
     "  __half x = __float2half(" I ");\n  out[" I
     "] = (cuda::std::int64_t)__half2float(x + x);\n}\n",
     "__half"},
};

static const char several[] =
    "__global__ void emboss(int *out) { out[" I "] = 1; }\n"
    "extern \"C\" __global__ void plain(int *out) { out[" I "] = 2; }\n"
    "namespace fx { __global__ void emboss(int *out) { out[" I "] = 3; }\n"
    "  __global__ void blur(int *out) { out[" I "] = 4; }\n"
    "  namespace a { __global__ void twin(int *out) { out[" I "] = 5; } }\n"
    "  namespace b { __global__ void twin(int *out) { out[" I "] = 6; } } }\n"
    "template <class T, int N> __global__ void reduce(int *out) { out[" I "] = N; }\n"
    "template __global__ void reduce<float, 256>(int *);\n";

static tfcap_status load(tfcap_device *device, const char *path, const char *name,
                         const char *const *options, tfcap_function **out) {
  char *data = NULL;
  gsize bytes = 0;
  tfcap_module *module = NULL;
  g_assert_true(g_file_get_contents(path, &data, &bytes, NULL));
  g_autoptr(GBytes) content = g_bytes_new_take(data, bytes);
  tfcap_status status = kernel_file_load(device, path, content, name, options, &module, out);
  g_assert_true((status == TFCAP_OK) == (module != NULL));
  g_test_queue_destroy((GDestroyNotify)tfcap_module_unref, module);
  return status;
}

#define assert_refused(path, name, status, pattern) \
  assert_fails(load(device, path, name, NULL, &(tfcap_function *){NULL}), status, pattern)

static void check_runs(tfcap_device *device, const char *path, const char *name,
                       const char *const *options, int factor, int term) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  int got[THREADS], *cells = test_alloc(device, TFCAP_MEMORY_DEVICE, sizeof got);
  tfcap_arg arg = TFCAP_ARG(int *, out, cells);
  tfcap_launch launch = {sizeof launch, NULL, {1}, {THREADS}, on_gpu(device) ? sizeof got : 0,
                         &arg,          1};
  assert_ok(load(device, path, name, options, &launch.function));
  assert_ok(tfcap_kernel(tfcap_add(graph, NULL), &launch));
  run_and_wait(graph);
  copy_now(device, got, cells, sizeof got);
  for (int i = 0; i < THREADS; i++) g_assert_cmpint(got[i], ==, factor * i + term);
}

static const char *binary_file(const char *name, const void *data, size_t bytes) {
  const char *path = test_file(name, "");
  g_assert_true(g_file_set_contents(path, data, (gssize)bytes, NULL));
  return path;
}

static tfcap_status compile_for(int architecture, const char *path, const char *text,
                                const char *name) {
  g_auto(kernel_source) prepared = {0};
  g_auto(binary) code = {0};
  TRY(kernel_source_init(&prepared, path, text, name, OPTIONS("--use_fast_math"), true));
  TRY(nvrtc_compile(&prepared.source, architecture, &code));
  g_assert_cmpmem(g_bytes_get_data(code.image, NULL), 4, "\177ELF", 4);
  return TFCAP_OK;
}

static void style_compiles(const void *data) {
  const style *self = data;
  assert_ok(compile_for(75, "old.cu", self->text, self->name));
  assert_ok(compile_for(90, "old.cu", self->text, self->name));
}

static void takes_older_dialects(void) {
  g_auto(kernel_source) prepared = {0};
  g_auto(binary) code = {0};
  assert_ok(kernel_source_init(&prepared, "old.cu", several, "plain", OPTIONS("-std=c++11"), true));
  assert_ok(nvrtc_compile(&prepared.source, 75, &code));
  g_assert_cmpstr(code.symbols[0], ==, "plain");
}

static void styles_run(tfcap_device *device) {
  for (const style *each = styles; each < styles + G_N_ELEMENTS(styles); each++) {
    const char *path = test_file("old.cu", each->text);
    g_test_message("%s", each->title);
    if (on_gpu(device) || !each->gpu_only) {
      check_runs(device, path, each->name, NULL, each->factor, each->term);
    } else {
      g_autofree char *pattern = g_strdup_printf("*old.cu:*%s needs a GPU*", each->gpu_only);
      assert_refused(path, each->name, TFCAP_ERROR_COMPILE, pattern);
    }
  }
}

static void follows_headers(tfcap_device *device) {
  const char *path = test_file(
      "my filtré.cu", "\xef\xbb\xbf#ifdef NEVER\r\n#include \"once.h\"\r\n#endif\r\n"
                      "#include \"once.h\"\r\n#include \"guard é.h\"\r\n#include \"once.h\"\r\n"
                      "#define AT \\\r\n " I " // caf\xe9\r\n"
                      "__global__ void k(int *out) { out[AT] = factor() * AT + term(); }");
  test_file("once.h", "\xef\xbb\xbf#pragma once\r\n#include <vector>\n#include \"guard é.h\"\n"
                      "std::vector<int> load();\n__device__ int factor() { return 2; }");
  test_file("guard é.h",
            "#ifndef GUARD\n#define GUARD\n#include \"once.h\"\n"
            "__device__ int term() { return\n#include \"term.inc\"\n; }\n#endif // GUARD");
  test_file("term.inc", "10");
  check_runs(device, path, NULL, NULL, 2, 10);
  test_file("term.inc", "11");
  check_runs(device, path, NULL, NULL, 2, 11);
}

static void takes_options(tfcap_device *device) {
  g_autofree char *before = g_get_current_dir();
  const char *path =
      test_file("k.cu", "#include <term.h>\n"
                        "__global__ void k(int *out) { out[" I "] = TILE * " I " + term(); }");
  g_assert_no_errno(g_chdir(test_folder()));
  g_assert_no_errno(g_mkdir("my headers", 0700));
  test_file("my headers/term.h",
            "#include <stdio.h>\nFILE *log_file;\nHD int term() { return 5; }");
  check_runs(device, path, NULL,
             OPTIONS("-DTILE=16", "-DHD=__device__", "-Imy headers", "--use_fast_math"), 16, 5);
  check_runs(device, path, NULL, OPTIONS("-I", "my headers", "-DTILE=8", "-D", "HD=__device__"), 8,
             5);
  g_assert_no_errno(g_chdir(before));
}

static void check_names(tfcap_device *device, const char *path) {
  static const struct {
    const char *name;
    int value;
  } cases[] = {{"emboss", 1},  {"plain", 2},       {"fx::emboss", 3},         {"blur", 4},
               {"a::twin", 5}, {"fx::b::twin", 6}, {"reduce<float,256>", 256}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    check_runs(device, path, cases[i].name, NULL, 0, cases[i].value);
  assert_refused(path, "lur", TFCAP_ERROR_INVALID, "*several.*no kernel 'lur'*fx::blur*");
  assert_refused(path, "twin", TFCAP_ERROR_INVALID, "*more than one*'twin'*fx::a::twin*");
  assert_refused(path, NULL, TFCAP_ERROR_INVALID, "*name one of its kernels:*plain*");
}

static void finds_names_in_source(tfcap_device *device) {
  const char *path = test_file("several.cu", several);
  check_names(device, path);
  assert_refused(path, "reduce", TFCAP_ERROR_INVALID, "*template*'reduce<ARGUMENTS>'");
}

static char *ptx_of(const char *text) {
  nvrtcProgram program = NULL;
  size_t bytes = 0;
  g_assert_cmpint(nvrtcCreateProgram(&program, text, "k.cu", 0, NULL, NULL), ==, NVRTC_SUCCESS);
  g_assert_cmpint(nvrtcCompileProgram(program, 1, OPTIONS("-arch=compute_75")), ==, NVRTC_SUCCESS);
  nvrtcGetPTXSize(program, &bytes);
  char *ptx = g_malloc(bytes);
  nvrtcGetPTX(program, ptx);
  nvrtcDestroyProgram(&program);
  return ptx;
}

static void finds_names_in_ptx(tfcap_device *device) {
  g_autofree char *ptx = ptx_of(several);
  const char *path = binary_file("several.ptx", ptx, strlen(ptx) + 1);
  if (!on_gpu(device)) {
    assert_refused(path, "emboss", TFCAP_ERROR_UNSUPPORTED, "*several.ptx*PTX*GPU*");
    return;
  }
  check_names(device, path);
  check_runs(device, path, "_ZN2fx4blurEPi", NULL, 0, 4);
  check_runs(device, path, "reduce", NULL, 0, 256);

  g_autofree char *one = ptx_of("static __global__ void k(int *out) { out[" I "] = 7; }");
  g_autoptr(GString) windows = g_string_new("\xef\xbb\xbf// café\n");
  g_string_replace(g_string_append(windows, one), "\n", "\r\n", 0);
  check_runs(device, test_file("one.ptx", windows->str), NULL, NULL, 0, 7);
  check_runs(device, test_file("one.ptx", one), "k", NULL, 0, 7);
  g_string_replace(windows, "ret;", "nonsense;", 0);
  assert_refused(test_file("bad.ptx", windows->str), "k", TFCAP_ERROR_DEVICE, "*bad.ptx*line*");
}

static void finds_names_in_cubins(tfcap_device *device) {
  const char *none[] = {NULL};
  tfcap_source source = {sizeof source, several, "k.cu", none, none};
  g_auto(binary) code = {0};
  size_t bytes = 0;
  assert_ok(device->ops->compile(device, &source, &code));
  const char *cubin = g_bytes_get_data(code.image, &bytes);
  check_names(device, binary_file("several.cubin", cubin, bytes));
  assert_refused(binary_file("a.cubin", cubin, 200), "blur", TFCAP_ERROR_INVALID,
                 "*a.cubin*cut short");
  assert_refused(binary_file("a.fatbin", "\x50\xed\x55\xba\1\0", 6), "blur", TFCAP_ERROR_INVALID,
                 "*a.fatbin*cut short");
}

static void reads_symbols(void) {
  static const char *const cases[][2] = {
      {"plain", "plain"},
      {"_Z6embossPi", "emboss"},
      {"_ZL6hiddenPi", "hidden"},
      {"_ZN2fx1a4twinEPi", "fx::a::twin"},
      {"_ZN2fx12_GLOBAL__N_11kEPi", "fx::k"},
      {"__nv_static_22__337e8ed1_4_n_cu__Z1fv__Z1kPi", "k"},
      {"_Z6reduceIfLi256EEvPi", "reduce<float, 256>"},
      {"_ZN2fx1kI6uchar4Lb1ELin3EEEvPT_", "fx::k<uchar4, true, -3>"},
      {"_Z1kIiPKfEvT0_", "k<int, ...>"},
      {"_Z1kIL", "k<...>"},
      {"_Z99k", "_Z99k"},
      {"_Z", "_Z"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *name = kernel_name_of_symbol(cases[i][0]);
    g_assert_cmpstr(name, ==, cases[i][1]);
  }
}

static const char faulty[] = "#include <stdio.h>\n#ifdef NEVER\n#include \"faulty.h\"\n#endif\n"
                             "__global__ void early() { first_slip; }\n#include \"faulty.h\"\n"
                             "void host() {\n}\n#include \"absent.h\"\n"
                             "__global__ void late() { second_slip; }\n"
                             "__global__ void inner() { helper(); }\n";
static const char faulty_header[] = "#pragma once\n\n__device__ void helper() { third_slip; }\n";

static void errors_point_at_the_line(tfcap_device *device) {
  const char *path = test_file("faulty.cu", faulty);
  test_file("faulty.h", faulty_header);
  assert_refused(path, "early", TFCAP_ERROR_COMPILE, "*/faulty.cu?5?*first_slip*");
  assert_refused(path, "late", TFCAP_ERROR_COMPILE, "*/faulty.cu?10?*second_slip*absent.h is not*");
  assert_refused(path, "inner", TFCAP_ERROR_COMPILE, "*/faulty.h?3?*third_slip*");
}

static void nvrtc_errors_point_at_the_line(void) {
  const char *path = test_file("faulty.cu", faulty);
  test_file("faulty.h", faulty_header);
  assert_fails(compile_for(90, path, faulty, "early"), TFCAP_ERROR_COMPILE,
               "*tést */faulty.cu(5)*");
  assert_fails(compile_for(90, path, faulty, "late"), TFCAP_ERROR_COMPILE, "*/faulty.cu(10)*");
  assert_fails(compile_for(90, path, faulty, "inner"), TFCAP_ERROR_COMPILE, "*/faulty.h(3)*");
}

static void refuses_bad_files(tfcap_device *device) {
  const tfcap_status invalid = TFCAP_ERROR_INVALID;
  assert_refused(test_file("a.cu", ""), NULL, invalid, "*a.cu: the file is empty");
  assert_refused(test_file("a.cu", "int main() {}"), "k", invalid, "*no __global__ kernel*");
  assert_refused(binary_file("a.cu", "\xff\xfe_\0_\0g\0", 8), "k", invalid, "*not UTF-8 text*");
  assert_refused(test_file("a.cubin", "junk"), "k", invalid, "*a.cubin: it does not begin as*");
  assert_refused("/proc/self/exe", "k", invalid, "*for the host, not a cubin");
  assert_refused(test_file("a.cu", "\nvoid f() {\n__global__ void k() {}"), "k",
                 TFCAP_ERROR_COMPILE, "*a.cu\", line 2: this '{' is never closed");
  assert_refused(test_file("a.cu", "#include \"a.cu\""), "k", TFCAP_ERROR_LIMIT, "*64 deep");
  assert_refused(test_file("a.cu", "__global__ void k(int) {}\n__global__ void k(float) {}"), "k",
                 TFCAP_ERROR_COMPILE, "*'k' is defined again on line 2*");
  assert_refused(
      test_file("a.cu",
                "\n__constant__ int taps[3];\n__global__ void k(int *out) { *out = *taps; }"),
      "k", TFCAP_ERROR_UNSUPPORTED, "*a.cu: line 2*'taps' has no value*");
  const char *made = test_file("a.cu", "#define K(n) __global__ void n() {}\nK(a)\n"
                                       "__global__ void b() {}\n__global__ void c() {}");
  assert_refused(made, NULL, invalid, "*macros make*");
  assert_refused(made, "d", TFCAP_ERROR_COMPILE, "*its kernels are: b, c");
}

/* Wherever a file is cut, lines keep their places and nothing but spaces is written. */
static void only_blanks(void) {
  for (const style *each = styles; each < styles + G_N_ELEMENTS(styles); each++) {
    for (size_t length = 0; each->text[length]; length++) {
      g_autofree char *text = g_strndup(each->text, length), *kernel = NULL;
      g_autoptr(GString) notes = g_string_new(NULL);
      tfcap_status status = device_code_extract(text, each->name, true, &kernel, notes);
      g_assert_true((status == TFCAP_OK) == (kernel != NULL));
      for (size_t i = 0; i < length; i++)
        g_assert_true(text[i] == each->text[i] || (text[i] == ' ' && each->text[i] != '\n'));
    }
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
    g_autofree char *path = g_strconcat("/nvrtc/", styles[i].title, NULL);
    g_test_add_data_func(path, &styles[i], style_compiles);
  }
  g_test_add_func("/nvrtc/errors-point-at-the-line", nvrtc_errors_point_at_the_line);
  g_test_add_func("/nvrtc/takes-older-dialects", takes_older_dialects);
  g_test_add_func("/reads-symbols", reads_symbols);
  g_test_add_func("/only-blanks", only_blanks);
  add_test("styles-run", styles_run);
  add_test("follows-headers", follows_headers);
  add_test("takes-options", takes_options);
  add_test("finds-names-in-source", finds_names_in_source);
  add_test("finds-names-in-ptx", finds_names_in_ptx);
  add_gpu_test("finds-names-in-cubins", finds_names_in_cubins);
  add_test("errors-point-at-the-line", errors_point_at_the_line);
  add_test("refuses-bad-files", refuses_bad_files);
  return g_test_run();
}
