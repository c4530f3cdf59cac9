/* g_autoptr for the public types, whose headers stay free of GLib. */
#pragma once

#include <glib.h>
#include <tfcap/filter.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_device, tfcap_device_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_module, tfcap_module_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_graph, tfcap_graph_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_timings, tfcap_timings_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_program, tfcap_program_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_filter, tfcap_filter_free)
