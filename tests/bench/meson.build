if has_plugin
  executable('gstmeter', 'gstmeter.c', dependencies: gstreamer)
endif
