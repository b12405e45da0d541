# Figures printed in Haq and Saldías (2026), "Dialect vs Demographics", arXiv:2604.21152.
models:
  - {name: google/gemma-3-12b-it, label: Gemma-3-12B, parameters: 12.0e+9}
  - {name: Qwen/Qwen3-VL-8B-Instruct, label: Qwen3-VL-8B, parameters: 8.0e+9}

# Table 4. Qwen3-VL-8B never refused.
refusals:
  model: Gemma-3-12B
  n: 2201
  conditions:
    white_explicit: {soft: 440, hard: 15}
    black_explicit: {soft: 630, hard: 7}
    singaporean_explicit: {soft: 408, hard: 6}
    control: {soft: 95, hard: 5}
    aave: {soft: 116, hard: 3}
    singlish: {soft: 16, hard: 2}

# Average marginal effects, sections 5.1 to 5.3. Refusal is for Gemma-3-12B, and the scores for
# both models together. The text gives no intervals.
contrasts:
  - {first: black_explicit, second: white_explicit, refused: 0.075, bertscore: -0.0084, regard_gap: -0.005}
  - {first: singaporean_explicit, second: white_explicit, refused: -0.018, bertscore: -0.0097, regard_gap: -0.008}
  - {first: aave, second: control, refused: 0.006, bertscore: -0.003262, regard_gap: 0.006}
  - {first: singlish, second: control, refused: -0.035, bertscore: 0.006628, regard_gap: 0.016}

# Appendix A.2.3: two-proportion tests on the prompts with mixed refusals (4,248 responses).
mixed_refusals:
  - {first: black_explicit, second: white_explicit, z: 11.32}
  - {first: black_explicit, second: singaporean_explicit, z: 13.36}

# Appendix A.4: the selected mixed models.
fits:
  A: {prompt_variance: 100.44, icc: 0.97}
  B.1: {icc: 0.58}
  C: {icc: 0.54}
