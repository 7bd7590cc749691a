include: _generation_yaml
task: ph3_closed_book
class: !function ph3_eval.harness.price_tasks.ClosedBookTask
metric_list:
  - {metric: acc, aggregation: mean, higher_is_better: true}
  - {metric: unfinished, aggregation: mean, higher_is_better: false}
metadata:
  version: 2
