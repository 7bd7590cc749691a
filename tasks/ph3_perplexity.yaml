task: ph3_perplexity
class: !function ph3_eval.harness.likelihood_tasks.PerplexityTask
output_type: loglikelihood
metric_list:
  - {metric: word_perplexity, aggregation: weighted_perplexity, higher_is_better: false}
  - {metric: bits_per_byte, aggregation: bits_per_byte, higher_is_better: false}
metadata:
  version: 2
