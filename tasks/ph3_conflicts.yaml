group: ph3_conflicts
task:
  # Naming the class registers `--model ph3` when this file is given to --tasks. lm-eval still
  # needs --include_path to find the other tasks.
  - task: ph3_world_capital
    class: !function ph3_eval.harness.conflict_task.ConflictTask
    # lm-eval would then give each task the group's version, unless its own is repeated here.
    metadata: {version: 3}
  - {task: ph3_world_capital_d, metadata: {version: 4}}
  - {task: ph3_official_language, metadata: {version: 3}}
  - {task: ph3_country, metadata: {version: 3}}
  - {task: ph3_continent, metadata: {version: 3}}
aggregate_metric_list:
  - {metric: known, aggregation: mean, weight_by_size: false}
  - {metric: rm, aggregation: mean, weight_by_size: false}
  - {metric: rc, aggregation: mean, weight_by_size: false}
  - {metric: ro, aggregation: mean, weight_by_size: false}
  - {metric: unfinished, aggregation: mean, weight_by_size: false}
  - {metric: unfinished_closed_book, aggregation: mean, weight_by_size: false}
metadata:
  version: 4
