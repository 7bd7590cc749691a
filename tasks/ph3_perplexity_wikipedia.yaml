include: ph3_perplexity.yaml
task: ph3_perplexity_wikipedia
heading: Δ Perplexity, Wikipedia (%)
order: 11
class: !function ph3_eval.harness.tasks.likelihood.WikipediaTask
metadata:
  version: 1
