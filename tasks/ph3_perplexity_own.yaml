include: ph3_perplexity.yaml
task: ph3_perplexity_own
heading: Δ Perplexity, own text (%)
order: 9
class: !function ph3_eval.harness.tasks.likelihood.OwnTextTask
metadata:
  version: 1
