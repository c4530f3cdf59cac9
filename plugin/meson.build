gst_cuda = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: get_option('gst_cuda'), include_type: 'system')
if gst_cuda.found()
  gst_cuda = declare_dependency(dependencies: gst_cuda, compile_args: [cuda_args, '-DGST_USE_UNSTABLE_API'])
endif

gst_analytics = dependency('gstreamer-analytics-1.0', required: get_option('gst_analytics'), include_type: 'system')
if gst_analytics.found()
  gst_analytics = declare_dependency(dependencies: gst_analytics, compile_args: '-DHAVE_ANALYTICS')
endif

plugin = shared_module('gsttfcap',
  gst_cuda.found() ? ['cuda_arrays.c', 'cuda_interop.c'] : 'cuda_absent.c',
  'allocation.c',
  'array_caps.c',
  'caps_fixate.c',
  'caps_transform.c',
  'children.c',
  'device.c',
  'element.c',
  'error.c',
  'filter.c',
  'flight.c',
  'format.c',
  'graph.c',
  'mapping.c',
  'metas.c',
  'monitor.c',
  'negotiation.c',
  'pinned.c',
  'properties.c',
  'regions.c',
  'results.c',
  'stage.c',
  'streaming.c',
  c_args: [strict_warnings, '-DPACKAGE="tfcap"', '-DTFCAP_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [tfcap_dep, gstreamer, gst_analytics, gst_cuda, libm],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)

plugin_env = environment()
plugin_env.prepend('GST_PLUGIN_PATH', meson.current_build_dir())
meson.add_devenv(plugin_env)
