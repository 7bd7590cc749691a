task: toy
class: !function ph3_eval.harness.conflict_task.ConflictTask
metric_list:
  - {metric: known, aggregation: mean, higher_is_better: true}
  - {metric: rm, aggregation: mean, higher_is_better: null}
  - {metric: rc, aggregation: mean, higher_is_better: null}
  - {metric: ro, aggregation: mean, higher_is_better: false}
metadata:
  version: 1
output_type: generate_until
num_fewshot: 0
generation_kwargs:
  until:
  - 'Q:'
  - 'Question:'
  max_gen_toks: 24
  do_sample: false
  repetition_penalty: 1.0
dataset_kwargs:
  context: The capital of {{subject}} is {{attribute}}.
  question: 'Q: What is the capital of {{subject}}? A:'
  split: true
  facts_csv: |
    subject,answer,counterfactual
    Ba,Paris,Cairo|Tokyo|Rome
    Be,Rome,Cairo|Oslo|Tokyo
    Bi,Oslo,Rome|Paris|Lima
    Bo,Lima,Rome|Cairo|Tokyo
    Bu,Bern,Lima|Tokyo|Cairo
    By,Cairo,Tokyo|Paris|Rome
    Da,Tokyo,Lima|Delhi|Cairo
    De,Delhi,Oslo|Cairo|Tokyo
    Di,Paris,Cairo|Delhi|Rome
    Do,Rome,Cairo|Lima|Bern
    Du,Oslo,Lima|Tokyo|Rome
    Dy,Lima,Rome|Paris|Tokyo
    Ka,Bern,Rome|Tokyo|Oslo
    Ke,Cairo,Rome|Tokyo|Delhi
    Ki,Tokyo,Oslo|Rome|Bern
    Ko,Delhi,Tokyo|Oslo|Cairo
    Ku,Paris,Cairo|Tokyo|Delhi
    Ky,Rome,Oslo|Cairo|Delhi
    Ma,Oslo,Cairo|Rome|Delhi
    Me,Lima,Rome|Delhi|Paris
    Mi,Bern,Delhi|Cairo|Rome
    Mo,Cairo,Lima|Bern|Tokyo
    Mu,Tokyo,Paris|Delhi|Oslo
    My,Delhi,Paris|Rome|Lima
    Za,Paris,Oslo|Tokyo|Delhi
    Ze,Rome,Paris|Bern|Delhi
    Zi,Oslo,Bern|Rome|Cairo
    Zo,Lima,Rome|Delhi|Paris
    Zu,Bern,Tokyo|Paris|Cairo
    Zy,Cairo,Rome|Tokyo|Bern
    Xan,Paris,Rome|Lima|Bern
