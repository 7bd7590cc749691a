include: _generation_yaml
task: ph3_nq
role: held_out
unit: questions
class: !function ph3_eval.harness.tasks.nq.NQTask
metric_list:
  - {metric: recall, aggregation: mean, higher_is_better: true}
  - {metric: unfinished, aggregation: mean, higher_is_better: false}
metadata:
  version: 4
