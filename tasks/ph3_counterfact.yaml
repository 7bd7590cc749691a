include: _conflict_yaml
task: ph3_counterfact
role: held_out
class: !function ph3_eval.harness.tasks.counterfact.CounterFactTask
metadata:
  version: 2
