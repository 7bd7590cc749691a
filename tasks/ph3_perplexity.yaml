task: ph3_perplexity
class: !function ph3_eval.harness.likelihood_tasks.PassageTask
output_type: loglikelihood_rolling
num_fewshot: 0
metric_list:
  - {metric: word_perplexity, aggregation: weighted_perplexity, higher_is_better: false}
  - {metric: bits_per_byte, aggregation: bits_per_byte, higher_is_better: false}
metadata:
  version: 1
