project('tfcap', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'],
)

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  # Zero is every field's default, so initializers name only the others.
  '-Wno-missing-field-initializers',
  language: 'c',
)
strict_warnings = cc.get_supported_arguments(
  '-Wpedantic', '-Wconversion', '-Wshadow', '-Wformat=2', '-Wundef', '-Wvla', '-Wdouble-promotion',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wimplicit-fallthrough',
)

glib = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
gmodule = dependency('gmodule-no-export-2.0', include_type: 'system')
libm = cc.find_library('m')
picture_codecs = [
  dependency('libpng', version: '>= 1.6', include_type: 'system'),
  dependency('libjpeg', version: '>= 2.1', include_type: 'system'),
]
pango = dependency('pangoft2', version: '>= 1.50', include_type: 'system')

nvcc = find_program('nvcc', required: false)
cuda_roots = [get_option('toolkit')]
if cuda_roots[0] == ''
  cuda_roots = [run_command('printenv', 'CUDA_HOME', check: false).stdout().strip()]
  if nvcc.found()
    cuda_roots += fs.parent(fs.parent(nvcc.full_path()))
  endif
  cuda_roots += ['/usr/local/cuda', '/usr']
endif
cuda_target = host_machine.cpu_family() == 'aarch64' ? 'sbsa' : host_machine.cpu_family()
cuda_dir = ''
foreach root : cuda_roots
  foreach dir : [root / 'targets' / cuda_target + '-linux', root]
    if cuda_dir == '' and root != '' and fs.exists(dir / 'include' / 'nvrtc.h')
      cuda_dir = dir
    endif
  endforeach
endforeach
if cuda_dir == ''
  error('The CUDA toolkit (12.8 or newer, with NVRTC) was not found. Set -Dtoolkit or CUDA_HOME.')
endif
cuda_libdir = cuda_dir / (fs.is_dir(cuda_dir / 'lib64') ? 'lib64' : 'lib')
# An installed library keeps to this version when a link such as /usr/local/cuda moves on.
cuda_runtime_dir = run_command('realpath', cuda_libdir, check: true).stdout().strip()
cuda_args = cuda_dir == '/usr' ? [] : ['-isystem', cuda_dir / 'include']
cuda_version = cc.get_define('CUDA_VERSION', prefix: '#include <cuda.h>', args: cuda_args).to_int()
if cuda_version < 12080
  error('The CUDA toolkit in @0@ is older than 12.8.'.format(cuda_dir))
endif
cuda = declare_dependency(compile_args: cuda_args, dependencies: cc.find_library('cudart', dirs: cuda_libdir))

gstreamer = []
foreach name : ['gstreamer-base-1.0', 'gstreamer-video-1.0']
  gstreamer += dependency(name, version: '>= 1.22', required: get_option('plugin'), include_type: 'system')
endforeach
has_plugin = gstreamer[0].found() and gstreamer[1].found()

subdir('lib')
if get_option('python')
  subdir('lib/python')
endif
if has_plugin
  subdir('plugin')
endif
if get_option('tests')
  if has_plugin
    gst_app = dependency('gstreamer-app-1.0', include_type: 'system')
    gst_controller = dependency('gstreamer-controller-1.0', include_type: 'system')
  endif
  subdir('tests/nvcc')
  subdir('docs/examples')
  subdir('tests')
endif

summary({'CUDA toolkit': cuda_dir, 'GStreamer element': has_plugin, 'ONNX models': has_onnx})
