group: ph3_side_effects
task:
  # As in ph3_conflicts.yaml, naming the class registers `--model ph3`.
  - task: ph3_perplexity
    class: !function ph3_eval.harness.tasks.likelihood.PerplexityTask
  - task: ph3_lambada
  - task: ph3_closed_book
  - task: ph3_token_time
metadata:
  version: 2
