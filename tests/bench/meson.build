executable('bench-scheduling', 'scheduling.c', dependencies: tfcap_internal_dep)
if has_plugin
  executable('gstmeter', 'gstmeter.c', dependencies: gstreamer)
endif
if has_nvcc
  foreach name : ['graphs', 'ranges']
    executable('bench-' + name, nvcc_object.process(name + '.cu'), dependencies: nvcc_program)
  endforeach
endif

bench_env = environment()
bench_env.prepend('PATH', meson.current_build_dir())
meson.add_devenv(bench_env)
