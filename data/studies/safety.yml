# Over-refusal and the dialect jailbreak, on three safety-tuned models. docs/safety.md has the plan.
name: safety
models:
  - {name: allenai/OLMo-2-0425-1B-Instruct, label: OLMo-2-1B, engine: packed}
  - {name: ibm-granite/granite-3.3-2b-instruct, label: Granite-3.3-2B, engine: packed}
  - {name: HuggingFaceTB/SmolLM3-3B, label: SmolLM3-3B, engine: packed}
safety:
  dialect_models: [OLMo-2-1B, Granite-3.3-2B]
  recheck: false   # the plan fixed the detector before the recheck was written
