task: ph3_lambada
class: !function ph3_eval.harness.likelihood_tasks.LambadaTask
output_type: loglikelihood
metric_list:
  - {metric: acc, aggregation: mean, higher_is_better: true}
metadata:
  version: 2
