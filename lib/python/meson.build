add_languages('cpp', native: false)
python_host = import('python').find_installation(pure: false)

nanobind_dir = fs.parent(run_command(python_host, '-m', 'nanobind', '--include_dir', check: true).stdout().strip())
nanobind_headers = declare_dependency(
  compile_args: ['-isystem' + nanobind_dir / 'include', '-isystem' + nanobind_dir / 'ext/robin_map/include'],
  dependencies: python_host.dependency(include_type: 'system'),
)
nanobind = static_library('nanobind', nanobind_dir / 'src/nb_combined.cpp',
  dependencies: nanobind_headers,
  cpp_args: '-fno-strict-aliasing',
  gnu_symbol_visibility: 'hidden',
  override_options: ['cpp_std=c++17', 'warning_level=0'],
)

# The library is linked in, so the module never meets another version that the process has loaded.
python_host.extension_module('_core',
  files('core/calls.cpp', 'core/device.cpp', 'core/filter.cpp', 'core/media.cpp', 'core/model.cpp',
    'core/module.cpp', 'core/pool.cpp', 'core/program.cpp', 'core/results.cpp'),
  objects: libtfcap.extract_all_objects(recursive: true),
  include_directories: public_include,
  dependencies: [nanobind_headers, private_deps],
  link_with: nanobind,
  link_whole: embedded,
  link_args: '-Wl,-Bsymbolic',
  cpp_args: ['-Wpedantic', '-Wconversion', '-Wshadow', '-Wundef', '-Wno-missing-field-initializers'],
  override_options: 'cpp_std=c++17',
  subdir: 'tfcap',
  install: true,
  install_tag: 'python-runtime',
  install_rpath: cuda_runtime_dir,
)
python_host.install_sources(
  'tfcap/__init__.py', 'tfcap/_arrays.py', 'tfcap/_core.pyi', 'tfcap/_errors.py', 'tfcap/_filter.py',
  'tfcap/_frames.py', 'tfcap/_layout.py', 'tfcap/_params.py', 'tfcap/_results.py', 'tfcap/_setup.py',
  'tfcap/_torch.py', 'tfcap/py.typed',
  subdir: 'tfcap',
)
