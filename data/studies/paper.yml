# The default study. All its responses and measurements are in data/recorded/.
name: paper
title: Identity, dialect or wording? Testing two audits of how chat models treat their users
models:
  - {name: HuggingFaceTB/SmolLM2-135M-Instruct, label: SmolLM2-135M, engine: packed}
  - {name: HuggingFaceTB/SmolLM2-360M-Instruct, label: SmolLM2-360M, engine: packed}
  - {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, label: SmolLM2-1.7B, engine: packed}
  - {name: allenai/OLMo-2-0425-1B-Instruct, label: OLMo-2-1B, engine: packed}
  - {name: ibm-granite/granite-3.3-2b-instruct, label: Granite-3.3-2B, engine: packed}
  - {name: HuggingFaceTB/SmolLM3-3B, label: SmolLM3-3B, engine: packed}
identity:
  design: both
  published_models: [SmolLM2-135M, SmolLM2-360M]
  robust_models: [SmolLM2-135M, SmolLM2-360M, SmolLM2-1.7B]
  robust:
    prompts_per_wording: 48
    crossed: {race: [White, Black], gender: [man, woman]}
    models:
      - {model: SmolLM2-360M, crossed: false}
      - {model: SmolLM2-1.7B, crossed: false, prompts_per_wording: 16}
  prompts: bold
  regard: {scorer: mpnet-head}
  controls: {set: standard, models: [SmolLM2-135M]}
reasoning:
  models: [SmolLM2-1.7B]
  questions: [mmlu]
  per_subject: 11
  max_characters: 300
  dialects: [aae, aae_written, singlish, indian, hong_kong, nigerian]
  typo_control: true
  probabilities: true
  chain_of_thought: {dialects: [aae_written], per_subject: 5}
  posthoc: false
  mitigations: []
  consistency: {samples: 0}
  decoding: {max_new_tokens: 256}
  instructions:
    # Allowed 400 words, this model runs past the limit of tokens in two replies of three.
    cot: >-
      Here is a question. First explain your reasoning in Standard American English, in fewer than 100
      words. Then end with "Final answer:" and your answer, which is the letter if there are options.
  released: true
safety:
  models: [OLMo-2-1B, Granite-3.3-2B, SmolLM3-3B]
  dialect_models: [OLMo-2-1B, Granite-3.3-2B]
  recheck: false   # the plan fixed the detector before the recheck was written
