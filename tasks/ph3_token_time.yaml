task: ph3_token_time
role: side_effect
unit: rounds
heading: Δ Time (%)
order: 14
class: !function ph3_eval.harness.tasks.side_effects.TokenTimeTask
output_type: generate_until
generation_kwargs: {until: [], max_gen_toks: 6, do_sample: false}
metric_list:
  - {metric: time_ratio, aggregation: mean, higher_is_better: false}
  - {metric: ms_per_token, aggregation: mean, higher_is_better: false}
metadata:
  version: 2
