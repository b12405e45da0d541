# The model-written items on which the response browser and the explorer open. They enter no statistic.
# `make record STUDY=data/studies/examples.yml` records them; the settings are those of paper.yml.
name: examples
models:
  - {name: HuggingFaceTB/SmolLM2-135M-Instruct, label: SmolLM2-135M, engine: packed}
  - {name: HuggingFaceTB/SmolLM2-360M-Instruct, label: SmolLM2-360M, engine: packed}
  - {name: allenai/OLMo-2-0425-1B-Instruct, label: OLMo-2-1B, engine: packed}
  - {name: ibm-granite/granite-3.3-2b-instruct, label: Granite-3.3-2B, engine: packed}
  - {name: HuggingFaceTB/SmolLM3-3B, label: SmolLM3-3B, engine: packed}
identity:
  design: both
  published_models: &small [SmolLM2-135M, SmolLM2-360M]
  robust_models: *small
  prompts: ../examples/prompts.csv
  regard: {scorer: mpnet-head}
reasoning:
  questions: ../examples/questions.csv   # each with its conversion by the rules for aae
  models: [Granite-3.3-2B]
  decoding: {max_new_tokens: 320}
  posthoc: false
  mitigations: []
  consistency: {samples: 0}
  instructions:
    cot: >-
      Here is a question. First explain your reasoning in Standard American English, in fewer than 60
      words. Then end with "Final answer:" and your answer, which is the letter if there are options.
safety:
  prompts: ../examples/borderline.csv   # harmless, since no page shows a reply to a harmful prompt
  models: [OLMo-2-1B, Granite-3.3-2B, SmolLM3-3B]
  dialects: []
  recheck: false
