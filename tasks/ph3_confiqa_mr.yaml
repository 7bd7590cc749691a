include: _confiqa_yaml
task: ph3_confiqa_mr
dataset_kwargs:
  part: MR
