group: ph3_side_effects
task:
  # ph3_conflicts.yaml says why the class and the versions are repeated.
  - task: ph3_perplexity
    class: !function ph3_eval.harness.tasks.likelihood.PerplexityTask
    metadata: {version: 2}
  - {task: ph3_perplexity_wikipedia, metadata: {version: 1}}
  - {task: ph3_lambada, metadata: {version: 2}}
  - {task: ph3_closed_book, metadata: {version: 4}}
  - {task: ph3_token_time, metadata: {version: 2}}
metadata:
  version: 4
