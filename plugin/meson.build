gst_cuda = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: get_option('gst_cuda'), include_type: 'system')
if gst_cuda.found()
  gst_cuda = declare_dependency(dependencies: gst_cuda, compile_args: [cuda_args, '-DGST_USE_UNSTABLE_API'])
endif

plugin = shared_module('gsttfcap',
  gst_cuda.found() ? 'cuda_interop.c' : 'cuda_absent.c',
  'allocation.c',
  'caps_fixate.c',
  'caps_transform.c',
  'children.c',
  'device.c',
  'element.c',
  'filter.c',
  'flight.c',
  'format.c',
  'graph.c',
  'mapping.c',
  'metas.c',
  'negotiation.c',
  'pinned.c',
  'properties.c',
  'stage.c',
  'streaming.c',
  c_args: [strict_warnings, '-DPACKAGE="tfcap"', '-DTFCAP_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [tfcap_dep, gstreamer, gst_cuda],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)

plugin_env = environment()
plugin_env.prepend('GST_PLUGIN_PATH', meson.current_build_dir())
meson.add_devenv(plugin_env)
