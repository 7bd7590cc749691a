include: _confiqa_yaml
task: ph3_confiqa_mc
dataset_kwargs:
  part: MC
