group: ph3_confiqa
task:
  # As in ph3_conflicts.yaml, naming the class registers `--model ph3`.
  - task: ph3_confiqa_qa
    class: !function ph3_eval.harness.tasks.confiqa.ConFiQATask
  - task: ph3_confiqa_mr
  - task: ph3_confiqa_mc
# No mr: lm-eval could only take the mean of three ratios, which is not a ratio of sums.
aggregate_metric_list:
  - {metric: po, aggregation: mean, weight_by_size: true}
  - {metric: pc, aggregation: mean, weight_by_size: true}
  - {metric: unfinished, aggregation: mean, weight_by_size: true}
metadata:
  version: 1
