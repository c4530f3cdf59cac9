examples_env = environment()
examples_env.prepend('PATH', meson.current_build_dir())
meson.add_devenv(examples_env)

if has_plugin
  demo = executable('tfcap-demo', 'demo.c', dependencies: [gstreamer, gst_app], c_args: strict_warnings)
endif
