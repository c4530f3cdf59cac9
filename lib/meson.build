sources = files(
  'base.c',
  'device/cache.c',
  'device/cache_key.c',
  'device/cpu/code.c',
  'device/cpu/cpu.c',
  'device/cpu/graph.c',
  'device/cpu/kernel.c',
  'device/cpu/stream.c',
  'device/cuda/capture.c',
  'device/cuda/code.c',
  'device/cuda/cuda.c',
  'device/cuda/driver.c',
  'device/cuda/graph.c',
  'device/cuda/nvrtc_compile.c',
  'device/device.c',
  'device/memory.c',
  'device/module.c',
  'filter/color.c',
  'filter/filter.c',
  'filter/format.c',
  'filter/media.c',
  'filter/plan/arguments.c',
  'filter/plan/dot.c',
  'filter/plan/fuse.c',
  'filter/plan/generate.c',
  'filter/plan/lower.c',
  'filter/plan/measure.c',
  'filter/plan/memory.c',
  'filter/plan/params.c',
  'filter/plan/plan.c',
  'filter/slot.c',
  'filter/text/bind.c',
  'filter/text/cube.c',
  'filter/text/evaluate.c',
  'filter/text/program.c',
  'filter/text/scanner.c',
  'filter/text/source.c',
  'filter/text/stage.c',
  'filter/text/stage_code.c',
  'filter/text/stage_names.c',
  'filter/text/stage_param.c',
  'filter/text/syntax.c',
  'filter/text/value.c',
  'filter/transfer.c',
  'graph/build.c',
  'graph/dot.c',
  'graph/fragment.c',
  'graph/graph.c',
  'graph/ranged.c',
  'graph/run.c',
  'graph/session.c',
  'graph/update.c',
  'graph/work.c',
  'schedule/chains.c',
  'schedule/dag.c',
  'schedule/linear.c',
  'schedule/reduce.c',
  'schedule/round_robin.c',
  'schedule/schedule.c',
)

configure_file(output: 'config.h', configuration: {'TFCAP_VERSION': '"@0@"'.format(meson.project_version())})
resources = import('gnome').compile_resources('embedded', 'embedded.xml', c_name: 'embedded')
embedded = static_library('embedded', resources, dependencies: glib, gnu_symbol_visibility: 'hidden')

public_include = include_directories('include')
private_include = include_directories('.')
private_deps = [glib, gmodule, libm, cuda]

libtfcap = library('tfcap', sources, resources[1],
  include_directories: public_include,
  dependencies: private_deps,
  link_whole: embedded,
  c_args: strict_warnings,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
  install_rpath: cuda_libdir,
)
tfcap_dep = declare_dependency(link_with: libtfcap, include_directories: public_include)
meson.override_dependency('tfcap', tfcap_dep)

# For the tests that reach inside.
tfcap_internal_dep = declare_dependency(
  link_with: static_library('tfcap-internal', objects: libtfcap.extract_all_objects(recursive: true), link_whole: embedded),
  include_directories: [public_include, private_include],
  dependencies: private_deps,
)

install_subdir('include/tfcap', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'tfcap',
  description: 'Task graphs and video filters as relaunched CUDA graphs',
  libraries: ['-L${libdir}', '-ltfcap'],
)

stages_tool = executable('tfcap-stages', 'tools/stages.c',
  dependencies: [tfcap_dep, glib],
  c_args: strict_warnings,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
