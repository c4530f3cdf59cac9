# What the examples, tests and benchmarks in CUDA C++ are built with. Like any program of nvcc's they
# link a cudart of their own, statically. Sanitizer builds leave them out.
cublas = cc.find_library('cublas', dirs: cuda_libdir, required: false)
cufft = cc.find_library('cufft', dirs: cuda_libdir, required: false)
has_nvcc = nvcc.found() and cublas.found() and cufft.found() and get_option('b_sanitize') == 'none'

if has_nvcc
  glib_itself = dependency('glib-2.0')
  nvcc_args = [
    '-std=c++17', '-O2', '--extended-lambda', '-Xcompiler', '-fPIC',
    '-gencode', 'arch=compute_75,code=[compute_75,sm_75]',
    '-gencode', 'arch=compute_90,code=[compute_90,sm_90]', # The first with programmatic edges.
    '-I' + meson.project_source_root() / 'lib' / 'include',
  ]
  nvcc_object = generator(nvcc,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    arguments: [nvcc_args, '@EXTRA_ARGS@', '-c', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
  )
  nvcc_test_args = [
    '-diag-suppress=1217', # GLib's printf attributes.
    '-I' + meson.project_source_root() / 'lib',
    '-I' + meson.project_source_root() / 'tests',
    '-I' + glib_itself.get_variable('includedir') / 'glib-2.0',
    '-I' + glib_itself.get_variable('libdir') / 'glib-2.0' / 'include',
  ]
  nvcc_runtime = [
    libm,
    dependency('threads'),
    cc.find_library('cudart_static', dirs: cuda_libdir),
    cc.find_library('cudadevrt', dirs: cuda_libdir),
    declare_dependency(link_args: ['-lstdc++', '-ldl', '-lrt']),
  ]
  nvcc_program = [tfcap_dep, nvcc_runtime]
endif
