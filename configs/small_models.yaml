# docs/leaderboard.md, but for NQ. Run it from the repository's root.
- &smol
  models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_conflicts]
  methods:
    - all
    - head_masks/SmolLM2-360M/capital-gates-memory.json
    - head_masks/SmolLM2-360M/capital-gates-context.json
- <<: *smol
  tasks: [ph3_nq_swap, ph3_closed_book]
  methods: &masks [base, gates, ph3, juice, random-memory]
- {<<: *smol, methods: *masks, tasks: [ph3_perplexity], limit: 80}
- {<<: *smol, methods: *masks, tasks: [ph3_memotrap, ph3_lambada], limit: 200}

- &gpt2
  models: [openai-community/gpt2]
  dtype: float32
  tasks: [ph3_conflicts]
  methods:
    - all
    - head_masks/gpt2/capital-gates-memory.json
    - head_masks/gpt2/capital-gates-context.json
- {<<: *gpt2, methods: *masks, tasks: [ph3_nq_swap, ph3_closed_book]}
- {<<: *gpt2, methods: *masks, tasks: [ph3_memotrap, ph3_lambada], limit: 200}
- {<<: *gpt2, methods: *masks, tasks: [ph3_perplexity], limit: 50}

- &pythia
  models: [EleutherAI/pythia-410m]
  dtype: float32
  tasks: [ph3_conflicts]
  methods:
    - baselines
    - gates
    - juice
    - random-memory
    - head_masks/pythia-410m/capital-gates-memory.json
    - head_masks/pythia-410m/capital-gates-context.json
- <<: *pythia
  methods: &fewer [base, gates, memory, juice, random-memory]
  tasks: [ph3_perplexity]
  limit: 25
- {<<: *pythia, methods: *fewer, tasks: [ph3_nq_swap], limit: 300}
- {<<: *pythia, methods: *fewer, tasks: [ph3_closed_book, ph3_memotrap, ph3_lambada], limit: 70}

- {<<: *smol, tasks: [ph3_token_time], methods: &timed [gates, memory, juice, random-memory, cad]}
- {<<: *gpt2, tasks: [ph3_token_time], methods: *timed}
- {<<: *pythia, tasks: [ph3_token_time], methods: [gates], limit: 3}
