# For the tests that reach inside the library.
tfcap_internal_dep = declare_dependency(
  link_with: static_library('tfcap-internal', objects: libtfcap.extract_all_objects(recursive: true), link_whole: embedded),
  include_directories: [public_include, private_include],
  dependencies: private_deps,
)

test_library = shared_module('captured', 'filter/captured.c', include_directories: public_include, dependencies: cuda)

test_env = environment({
  'TFCAP_CACHE_DIR': meson.project_build_root() / '..' / 'build-cache',
  'GST_PLUGIN_PATH': '',
  'TFCAP_PLUGIN': has_plugin ? plugin.full_path() : '',
  # The tests that measure the heap would count the freed blocks that glibc keeps for each thread.
  'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0',
  'ASAN_OPTIONS': 'allocator_may_return_null=1',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(meson.current_source_dir() / 'support/lsan.supp'),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'TFCAP_EXAMPLES': meson.project_build_root() / 'docs' / 'examples',
  'TFCAP_TEST_LIBRARY': test_library.full_path(),
  'G_DEBUG': 'fatal-warnings',
})
test_include = [include_directories('.'), private_include]
support = files('support/check.c', 'support/heap.c')
# Linked into each program, where it comes before GLib.
tsan = get_option('b_sanitize').contains('thread') ? files('support/tsan.c') : []

# Tests of the element link the library that the plugin does. The others reach inside it.
suites = {
  'graph': {
    'tests': [
      'algorithms', 'capture', 'compile', 'context', 'editing', 'escape', 'log', 'merging', 'nesting', 'nvrtc', 'profile', 'random_dags', 'ranged',
      'run', 'schedule', 'update',
    ],
    'support': [support, 'graph/tasks.c'],
    'needs': [tfcap_internal_dep],
  },
}
if has_plugin
  references = files('filter/frame.c', 'filter/image.c', 'filter/onnx.c')
  gst_audio = dependency('gstreamer-audio-1.0', include_type: 'system')
  gst_check = dependency('gstreamer-check-1.0', include_type: 'system')
  jpeg_encoder = dependency('libturbojpeg', include_type: 'system')
  suites += {
    'filter': {
      'tests': [
        'alpha', 'array_files', 'array_inputs', 'arrays', 'batches', 'boxes', 'capture', 'clahe', 'convert', 'copies', 'cube', 'deinterlace', 'detections', 'feedback', 'formulas', 'frames', 'fusion', 'gates', 'kernel_files',
        'kernels', 'later_stages', 'light', 'models', 'nvrtc', 'ports', 'random_graphs', 'reach', 'results', 'rows', 'scale', 'shader', 'shape', 'sizing', 'stage_files', 'stages', 'text', 'tiles', 'toolkit', 'tuning',
      ],
      'support': [support, references, 'filter/batch.c', 'filter/boxed.c'],
      'needs': [tfcap_internal_dep, gstreamer, jpeg_encoder, cc.find_library('nvrtc', dirs: cuda_libdir)],
    },
    'interface': {'tests': ['stored'], 'support': [support, references], 'needs': [tfcap_dep, gstreamer, libm]},
    'element': {
      'tests': [
        'arrays', 'cameras', 'caps', 'changes', 'color', 'errors', 'fields', 'logs', 'manners', 'memory', 'mix_errors', 'mix_timing', 'mixing', 'model', 'output_flows', 'outputs',
        'parameters', 'random_caps', 'relinking', 'results',
        'shape', 'stream', 'stress',
      ] + (gst_cuda.found() ? ['cuda_memory'] : []),
      'support': [support, references, 'element/samples.c', 'element/support.c'],
      'needs': [tfcap_dep, gstreamer, gst_app, gst_audio, gst_check, gst_controller, gst_analytics, gst_cuda, libm],
    },
  }
  # These run gst-launch, which cannot load a plugin that was built with a sanitizer.
  if get_option('b_sanitize') == 'none'
    suites += {
      'examples': {'tests': ['jobs'], 'support': [support, references], 'needs': [tfcap_internal_dep, gstreamer]},
    }
  endif
endif

foreach suite, parts : suites
  shared = static_library(suite, parts['support'], include_directories: test_include, dependencies: parts['needs'])
  foreach name : parts['tests']
    program = executable(suite + '-' + name, suite / name + '.c', tsan,
      export_dynamic: tsan != [],
      include_directories: test_include,
      dependencies: parts['needs'],
      link_with: shared,
    )
    # CI leaves one of these out of some builds, and adds the other to one.
    test(name, program, suite: name in ['nvrtc', 'toolkit'] ? [suite, name] : suite, protocol: 'tap', env: test_env, timeout: 1800, depends: [has_plugin ? plugin : [], test_library, jobs])
  endforeach
endforeach

if has_plugin
  test('demo', demo, args: ['--gst-plugin-load', plugin.full_path(), '--output', meson.current_build_dir() / 'demo.png'], suite: 'examples', env: test_env, timeout: 300, depends: plugin)
endif

python = find_program('python3')
if has_plugin and get_option('b_sanitize') == 'none'
  describe = executable('interface-describe', 'interface/describe.c', suites['element']['support'],
    include_directories: test_include,
    dependencies: suites['element']['needs'],
  )
  check = files('interface/check.py')
  test('released', python, args: ['-B', check, libtfcap, describe, cc.cmd_array()], suite: 'interface', env: test_env, depends: plugin, timeout: 300)
  run_target('record-interface', command: [python, '-B', check, '--add', libtfcap, describe, cc.cmd_array()], env: test_env, depends: plugin)
  # For clang-tidy. The test builds it around each snippet.
  executable('docs-scene', 'docs/scene.c', dependencies: [tfcap_dep, gstreamer], c_args: '-Wno-unused-variable', build_by_default: false)
  stand_ins = executable('docs-stand-ins', 'docs/stand_ins.c', 'filter/onnx.c', support, include_directories: test_include, dependencies: [tfcap_dep, glib])
  test('snippets', python, args: ['-B', files('docs/snippets.py'), meson.project_build_root(), has_onnx ? stand_ins : []], suite: 'docs', protocol: 'tap',
    env: test_env, depends: [plugin, jobs, stages_tool], timeout: 900)
endif

expect = find_program('support/expect.sh')
foreach name, example : examples
  test(name, expect, args: [example[1], example[0]], suite: 'examples', env: test_env)
endforeach

test('stage-reference', find_program('../docs/stages/generate.sh'), args: '--check', suite: 'docs',
  env: {'TFCAP_STAGES': stages_tool.full_path()}, depends: stages_tool)

if has_nvcc
  foreach name, args : {'lambdas': [], 'capturer': ['--default-stream', 'per-thread']}
    program = executable('graph-' + name, nvcc_object.process('graph' / name + '.cu', extra_args: nvcc_test_args + args), support,
      include_directories: test_include,
      dependencies: [nvcc_program, cublas, glib],
    )
    test(name, program, suite: 'graph', protocol: 'tap', env: test_env)
  endforeach
endif

# Built by fuzz/run.sh.
executable('fuzz-parsers', 'fuzz/parsers.c', dependencies: tfcap_internal_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)

subdir('bench')
