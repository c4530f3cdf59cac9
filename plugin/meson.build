gst_cuda = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: get_option('gst_cuda'), include_type: 'system')
if gst_cuda.found()
  gst_cuda = declare_dependency(dependencies: gst_cuda, compile_args: [cuda_args, '-DGST_USE_UNSTABLE_API'])
endif

gst_analytics = dependency('gstreamer-analytics-1.0', required: get_option('gst_analytics'), include_type: 'system')
if gst_analytics.found()
  gst_analytics = declare_dependency(dependencies: gst_analytics, compile_args: '-DHAVE_ANALYTICS')
endif

plugin = shared_module('gsttfcap',
  'plugin.c',
  'tfcap.c',
  gst_cuda.found() ? ['core/cuda_arrays.c', 'core/cuda_interop.c'] : 'core/cuda_absent.c',
  'core/array_caps.c',
  'core/caps_fixate.c',
  'core/caps_scan.c',
  'core/caps_sides.c',
  'core/caps_tools.c',
  'core/caps_transform.c',
  'core/children.c',
  'core/colorimetry.c',
  'core/device.c',
  'core/engine.c',
  'core/error.c',
  'core/fields.c',
  'core/flight.c',
  'core/format.c',
  'core/frame.c',
  'core/graph.c',
  'core/host_copy.c',
  'core/input_port.c',
  'core/log.c',
  'core/mapping.c',
  'core/metas.c',
  'core/monitor.c',
  'core/orientation.c',
  'core/output_caps.c',
  'core/output_port.c',
  'core/overlays.c',
  'core/pinned.c',
  'core/pools.c',
  'core/properties.c',
  'core/qos.c',
  'core/regions.c',
  'core/results.c',
  'core/setup.c',
  'core/setups.c',
  'core/stage.c',
  'core/stats.c',
  'core/tensor_caps.c',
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
