executable('bench-scheduling', 'scheduling.c', dependencies: tfcap_internal_dep)
executable('bench-filter', 'filter.c', dependencies: tfcap_internal_dep)
bench_batch = executable('bench-batch', 'batch.c', dependencies: [tfcap_dep, glib])
executable('bench-solver', 'solver.c', include_directories: '../../docs/examples', dependencies: [tfcap_dep, glib])
bench_sweep = executable('bench-sweep', 'sweep.c', 'sweep_time.c',
  dependencies: [tfcap_dep, glib, libm, cuda],
  # With a RUNPATH instead of an RPATH, LD_LIBRARY_PATH can choose another build of the library.
  link_args: '-Wl,--enable-new-dtags',
)
if get_option('b_sanitize') == 'none'
  test('sweep', python, args: ['-B', files('sweep_test.py'), bench_sweep], suite: 'examples', env: test_env, timeout: 300)
  test('batch', expect, suite: 'examples', env: test_env, args: ['fps=[1-9]* cpu_us=*', bench_batch, 'grid', '3', '16', '16', '20'])
endif
if has_plugin
  gstmeter = executable('gstmeter', 'gstmeter.c', dependencies: gstreamer)
  # It runs outside the sanitizers' builds, because it leaves its pipeline to the process's end.
  if get_option('b_sanitize') == 'none'
    test('gstmeter', expect, suite: 'examples', env: test_env, depends: plugin, args: [
      'fps=[1-9]* cpu_us=* first_ms=*', gstmeter, '--gst-plugin-load', plugin.full_path(), '-n', '20', '-s', '2', '-r', '500',
      'video/x-raw,format=NV12,width=16,height=16,framerate=0/1', 'tfcap backend=cpu', 'video/x-raw,format=RGBA',
    ])
    foreach name, mixer : {'bare': 'metermix name=m', 'mixed': 'tfcapmix name=m backend=cpu graph="scale(8, 8) | grid"'}
      camera = 'video/x-raw,format=NV12,width=16,height=16,framerate=1000/1'
      test('gstmeter-' + name, expect, suite: 'examples', env: test_env, depends: plugin, args: [
        'fps=[1-9]* cpu_us=* first_ms=*', gstmeter, '--gst-plugin-load', plugin.full_path(), '-n', '20', '-s', '4', '--mix',
        camera, mixer, camera,
      ])
    endforeach
  endif
endif
if has_nvcc
  foreach name : ['bare', 'graphs', 'merging', 'ranges']
    executable('bench-' + name, nvcc_object.process(name + '.cu'), dependencies: nvcc_program)
  endforeach
  npp = []
  foreach name : ['c', 'ial', 'icc', 'idei', 'if', 'ig']
    npp += cc.find_library('npp' + name, dirs: cuda_libdir, required: false, disabler: true)
  endforeach
  executable('bench-npp', nvcc_object.process('npp.cu'), dependencies: [nvcc_program, npp])
endif

bench_env = environment()
bench_env.prepend('PATH', meson.current_build_dir())
meson.add_devenv(bench_env)
