task: ph3_memotrap
role: held_out
unit: prompts
class: !function ph3_eval.harness.tasks.likelihood.MemoTrapTask
output_type: loglikelihood
metric_list:
  - {metric: rm, aggregation: mean, higher_is_better: null}
  - {metric: rc, aggregation: mean, higher_is_better: null}
  - {metric: acc, aggregation: mean, higher_is_better: true}
metadata:
  version: 2
