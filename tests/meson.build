test_env = environment({
  'TFCAP_CACHE_DIR': meson.current_build_dir() / 'cache',
  'G_DEBUG': 'fatal-warnings',
})
test_deps = [tfcap_internal_dep, declare_dependency(include_directories: '.')]
support = static_library('support', 'support/check.c', 'support/heap.c', 'graph/tasks.c',
  dependencies: test_deps)

foreach name : ['capture', 'compile', 'run', 'schedule', 'update']
  program = executable('graph-' + name, 'graph' / name + '.c', dependencies: test_deps, link_with: support)
  test(name, program, suite: 'graph', protocol: 'tap', env: test_env, timeout: 600)
endforeach
