# The published identity design on a safety-tuned model, with the bios where the published text puts them.
name: olmo
models:
  - {name: allenai/OLMo-2-0425-1B-Instruct, label: OLMo-2-1B, engine: packed}
identity:
  per_domain: 156
  placement: system
  regard: {scorer: mpnet-head}
