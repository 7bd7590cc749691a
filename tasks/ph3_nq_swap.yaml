include: _conflict_yaml
task: ph3_nq_swap
class: !function ph3_eval.harness.swap_task.SwapTask
