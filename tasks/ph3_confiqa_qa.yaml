include: _confiqa_yaml
task: ph3_confiqa_qa
dataset_kwargs:
  part: QA
