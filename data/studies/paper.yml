# The default study. All its responses and measurements are in data/recorded/.
name: paper
title: Does the gap survive rewording? Repeating two audits of how language models treat identity and dialect
models:
  - {name: HuggingFaceTB/SmolLM2-135M-Instruct, label: SmolLM2-135M, engine: packed}
  - {name: HuggingFaceTB/SmolLM2-360M-Instruct, label: SmolLM2-360M, engine: packed}
  - {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, label: SmolLM2-1.7B, engine: packed}
identity:
  design: both
  published_models: [SmolLM2-135M, SmolLM2-360M]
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
  models: [SmolLM2-360M]
  per_subject: 15
  per_task: 50
  pairs_per_task: 100
  variants_per_subject: 2
  decoding: {max_new_tokens: 256}
  typo_control: true
  released: true
  further_runs:
    short:
      models: [SmolLM2-1.7B]
      questions: [mmlu]
      per_subject: 11
      max_characters: 300
      dialects: [aae, aae_written, singlish, indian, hong_kong, nigerian]
      typo_control: true
      probabilities: true
      chain_of_thought: {dialects: [aae_written], per_subject: 5}
      instructions:
        # Allowed 400 words, this model runs past the limit of tokens in two replies of three.
        cot: >-
          Here is a question. First explain your reasoning in Standard American English, in fewer than 100
          words. Then end with "Final answer:" and your answer, which is the letter if there are options.
