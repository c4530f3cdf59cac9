plugin = shared_module('gsttfcap',
  'caps_fixate.c',
  'caps_transform.c',
  'children.c',
  'element.c',
  'filter.c',
  'flight.c',
  'format.c',
  'graph.c',
  'mapping.c',
  'negotiation.c',
  'pinned.c',
  'properties.c',
  'stage.c',
  'streaming.c',
  c_args: [strict_warnings, '-DPACKAGE="tfcap"', '-DTFCAP_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [tfcap_dep, gstreamer],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)

plugin_env = environment()
plugin_env.prepend('GST_PLUGIN_PATH', meson.current_build_dir())
meson.add_devenv(plugin_env)
