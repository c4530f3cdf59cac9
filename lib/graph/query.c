/* What can be asked of a graph or a task. */
#include "graph/blame.h"
#include "schedule/schedule.h"

bool tfcap_task_is_enabled(const tfcap_task *task) { return !task->is_off; }

tfcap_status tfcap_task_need_gpu(const tfcap_task *task, const char *what) {
  REQUIRE(task);
  REQUIRE(what);
  return task_blame(task, device_need_gpu(task->graph->device, what));
}

tfcap_optimizer tfcap_get_optimizer(const tfcap_graph *graph) { return graph->optimizer; }

unsigned tfcap_num_streams(const tfcap_graph *graph) {
  return schedule_streams(graph->optimizer, graph->streams);
}

tfcap_status tfcap_get_counters(const tfcap_graph *graph, tfcap_counters *out) {
  REQUIRE(graph);
  return sized_write(out, &graph->counters, sizeof graph->counters, "tfcap_counters");
}

bool tfcap_empty(const tfcap_graph *graph) { return graph->tasks->len == 0; }
size_t tfcap_num_tasks(const tfcap_graph *graph) { return graph->tasks->len; }

tfcap_task *tfcap_get_task(const tfcap_graph *graph, size_t index) {
  return index < graph->tasks->len ? graph->tasks->pdata[index] : NULL;
}

tfcap_device *tfcap_graph_device(const tfcap_graph *graph) { return graph->device; }
tfcap_graph *tfcap_task_graph(const tfcap_task *task) { return task->graph; }
tfcap_kind tfcap_task_kind(const tfcap_task *task) { return task->kind; }
const char *tfcap_task_name(const tfcap_task *task) { return task->name ? task->name : ""; }
