task: ph3_lambada
role: side_effect
unit: passages
heading: Δ LAMBADA
order: 12
class: !function ph3_eval.harness.tasks.likelihood.LambadaTask
output_type: loglikelihood
metric_list:
  - {metric: acc, aggregation: mean, higher_is_better: true}
metadata:
  version: 2
