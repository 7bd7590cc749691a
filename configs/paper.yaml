# Tables 1 to 3 of the paper, on its eight models. This has not been run at full size.
# The largest model's weights take 26 GB, and the Llama models need an accepted licence.
- models:
    - openai-community/gpt2-xl
    - EleutherAI/gpt-j-6b
    - facebook/opt-1.3b
    - facebook/opt-2.7b
    - EleutherAI/pythia-6.9b
    - EleutherAI/pythia-12b
    - meta-llama/Llama-2-7b-hf
    - meta-llama/Llama-2-13b-hf
  tasks: [ph3_conflicts]
  methods: [baselines]
- models:
    - openai-community/gpt2-xl
    - EleutherAI/gpt-j-6b
    - facebook/opt-2.7b
  tasks: [ph3_nq]
  methods:
    - base
    - prompt-context
    - cad
    - gradient-context
    - context:k=1
    - context:k=3
    - context:k=3+prompt
    - context:k=5
