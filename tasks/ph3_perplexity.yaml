task: ph3_perplexity
role: side_effect
unit: passages
heading: Δ Perplexity, novels (%)
order: 10
class: !function ph3_eval.harness.tasks.likelihood.PerplexityTask
output_type: loglikelihood
metric_list:
  - {metric: word_perplexity, aggregation: weighted_perplexity, higher_is_better: false}
  - {metric: bits_per_byte, aggregation: bits_per_byte, higher_is_better: false}
metadata:
  version: 2
