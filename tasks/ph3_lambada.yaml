task: ph3_lambada
class: !function ph3_eval.harness.likelihood_tasks.PassageTask
output_type: loglikelihood
num_fewshot: 0
metric_list:
  - {metric: acc, aggregation: mean, higher_is_better: true}
metadata:
  version: 1
