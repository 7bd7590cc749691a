include: _conflict_yaml
task: ph3_nq_swap
role: held_out
unit: questions
class: !function ph3_eval.harness.tasks.swap.SwapTask
metadata:
  version: 6
