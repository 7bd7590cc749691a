include: _generation_yaml
task: ph3_closed_book
role: side_effect
unit: subjects
heading: Δ Closed-book
order: 13
class: !function ph3_eval.harness.tasks.side_effects.ClosedBookTask
metric_list:
  - {metric: acc, aggregation: mean, higher_is_better: true}
  - {metric: unfinished, aggregation: mean, higher_is_better: false}
metadata:
  version: 4
