# Every variety, asked of a model that can answer. It is recorded in part, and the rest takes hours.
name: varieties
models:
  - {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, label: SmolLM2-1.7B, engine: packed}
reasoning:
  questions: [mmlu]
  per_subject: 11
  max_characters: 300
  dialects: [aae, aae_written, singlish, indian, hong_kong, nigerian]
  typo_control: true
  probabilities: true
  chain_of_thought: {dialects: [aae_written], per_subject: 5}
  instructions:
    cot: >-
      Here is a question. First explain your reasoning in Standard American English, in fewer than 100
      words. Then end with "Final answer:" and your answer, which is the letter if there are options.
  decoding: {max_new_tokens: 256}
  posthoc: false
  mitigations: []
  consistency: {samples: 0}
