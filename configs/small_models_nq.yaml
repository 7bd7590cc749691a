# The paper's Table 3, for two small models.
- models: [openai-community/gpt2]
  dtype: float32
  tasks: [ph3_nq]
  methods: &table3
    - base
    - prompt-context
    - cad
    - gradient-context
    - context:k=1
    - context:k=3
    - context:k=3+prompt
    - context:k=5
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_nq]
  methods: *table3
  limit: 300
