examples_env = environment()
examples_env.prepend('PATH', meson.current_build_dir())
meson.add_devenv(examples_env)

# Each with a glob of what it prints.
examples = {
  'saxpy': [executable('saxpy', 'saxpy.c', dependencies: tfcap_dep), '1048576 of 1048576 *'],
  'solver': [executable('solver', 'solver.c', dependencies: tfcap_dep), '0.07367 at the centre, after * steps in one launch'],
}

jobs = [executable('frames', 'frames.c', dependencies: tfcap_dep)]

if has_plugin
  demo = executable('tfcap-demo', 'demo.c', 'sheet.c',
    dependencies: [gstreamer, gst_app, dependency('pangocairo', include_type: 'system')],
    c_args: [strict_warnings, '-DSCENE_FILE="@0@"'.format(meson.current_source_dir() / 'scene.cu')])
  foreach name : ['broadcast', 'inspection', 'privacy']
    jobs += executable(name, name + '.c', dependencies: [gstreamer, gst_controller], c_args: strict_warnings)
  endforeach
endif

if has_nvcc
  hello = executable('hello', nvcc_object.process('hello.cu'), dependencies: nvcc_program)
  libraries = executable('libraries', nvcc_object.process('libraries.cu'), dependencies: [nvcc_program, cublas, cufft])

  jobs += [
    shared_module('spectrum', nvcc_object.process('spectrum.cu'), dependencies: [nvcc_runtime, cufft]),
    executable('emboss', nvcc_object.process('emboss.cu'), dependencies: nvcc_runtime),
    custom_target(input: 'emboss.cu', output: 'emboss.ptx', build_by_default: true,
      command: [nvcc, '-ptx', '@INPUT@', '-o', '@OUTPUT@']),
    custom_target(input: 'emboss.cu', output: 'emboss.fatbin', build_by_default: true,
      command: [nvcc, nvcc_args, '-fatbin', '@INPUT@', '-o', '@OUTPUT@']),
  ]

  # One program in parts, linked both ways.
  c_part = static_library('parts', 'parts/main.c', dependencies: tfcap_dep)
  cuda_part = custom_target(input: 'parts/squares.cu', output: 'squares.o', depfile: 'squares.d',
    command: [nvcc, nvcc_args, '-dc', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])
  device_link = custom_target(input: cuda_part, output: 'device-link.o',
    command: [nvcc, nvcc_args, '-dlink', '@INPUT@', '-o', '@OUTPUT@'])
  by_gcc = executable('parts-by-gcc', cuda_part, device_link, link_whole: c_part, dependencies: nvcc_program)
  library_dir = meson.project_build_root() / 'lib'
  by_nvcc = custom_target(input: [c_part.extract_all_objects(recursive: false), cuda_part], output: 'parts-by-nvcc',
    depends: libtfcap, build_by_default: true,
    command: [nvcc, nvcc_args, '@INPUT@', '-L' + library_dir, '-ltfcap', '-Xlinker', '-rpath,$ORIGIN/../../lib', '-o', '@OUTPUT@'])

  examples += {
    'hello': [hello, 'Hello from a graph?Hello from a stream'],
    'libraries': [libraries, 'energy 2048.0, bin 5 2048.0?energy 2048.0, bin 440 2048.0'],
    'parts-by-gcc': [by_gcc, '12 ? 12 = 144'],
    'parts-by-nvcc': [by_nvcc, '12 ? 12 = 144'],
  }
endif
