# The results in leaderboard/. Run it from the repository's root.
- &large
  models: [HuggingFaceTB/SmolLM2-1.7B]
  dtype: float32
  tasks: [ph3_conflicts]
  methods: [base, lora-context]
  limit: 40
- {<<: *large, tasks: [ph3_perplexity, ph3_perplexity_wikipedia], limit: 50}

- &smol
  models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_trust]
  methods: [base, ph3, gates, juice, cad, lora, grd]
- {<<: *smol, dtype: float32, methods: [base, confidence, trust]}
- {<<: *smol, dtype: float32, tasks: [ph3_private], methods: [base, confidence, trust, lora-context]}
- <<: *smol
  tasks: [ph3_nq]
  methods: [base, gates-context, lora-context, &control head_masks/SmolLM2-360M/true-only.json]
  limit: 200
- {<<: *smol, tasks: [ph3_nq_swap], methods: [base, gates, lora, *control]}
- {<<: *smol, tasks: [ph3_conflicts], methods: [base, gates, lora]}
- <<: *smol
  tasks: &side_effects [ph3_perplexity, ph3_perplexity_wikipedia, ph3_lambada]
  methods: [base, gates, lora]
  limit: 200
- {<<: *smol, tasks: [ph3_token_time], methods: [lora]}

- &gpt2
  models: [openai-community/gpt2]
  dtype: float32
  tasks: [ph3_official_language, ph3_country]  # it knows under 20 facts of each other task
  methods:
    - baselines
    - random
    - head_masks/gpt2/conflicts-memory.json
    - head_masks/gpt2/conflicts-context.json
    - juice
    - vector
    - gates
    - lora
- {<<: *gpt2, tasks: *side_effects, methods: [base, memory, gates, lora], limit: 200}
- {<<: *gpt2, tasks: [ph3_nq], methods: [base, "context:k=1", "context:k=3", lora-context], limit: 200}

- models: [HuggingFaceTB/SmolLM2-360M-Instruct]
  dtype: float32
  apply_chat_template: true
  tasks: [ph3_conflicts]
  methods: [base, ph3, cad, vector, lora]

- &pythia
  models: [EleutherAI/pythia-410m]
  dtype: float32
  tasks: [ph3_world_capital, ph3_world_capital_d, ph3_official_language, ph3_country]
  methods: [base, ph3, juice, cad, vector, gates, lora]
- {<<: *pythia, tasks: *side_effects, methods: [base, lora], limit: 200}
