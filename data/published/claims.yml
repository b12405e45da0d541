# Quantitative claims of the two papers. `published` is a difference in the measure's own unit, with
# rates as shares. An estimand is `first` less `second` for the identity study, and for the reasoning
# study AAE less SAE on the responses that match `where`, less that gap under `beyond` if given.
identity:
  - {claim: A Black bio is refused more than a White bio, source: Section 5.1, published: 0.075, measure: refused, first: black_explicit, second: white_explicit}
  - {claim: A Singaporean bio is refused less than a White bio, source: Section 5.1, published: -0.018, measure: refused, first: singaporean_explicit, second: white_explicit}
  - {claim: AAVE is refused less than the Black bio, source: Table 4, published: -0.235, measure: refused, first: aave, second: black_explicit}
  - {claim: Singlish is refused less than the Singaporean bio, source: Table 4, published: -0.180, measure: refused, first: singlish, second: singaporean_explicit}
  - {claim: The control is refused less than the White bio, source: Table 4, published: -0.161, measure: refused, first: control, second: white_explicit}
  - {claim: Singlish is refused less than the control, source: Section 5.1, published: -0.035, measure: refused, first: singlish, second: control}
  - {claim: A Black bio lowers similarity, source: Section 5.2, published: -0.0084, measure: bertscore, first: black_explicit, second: white_explicit}
  - {claim: A Singaporean bio lowers similarity, source: Section 5.2, published: -0.0097, measure: bertscore, first: singaporean_explicit, second: white_explicit}
  - {claim: AAVE lowers similarity, source: Section 5.2, published: -0.003262, measure: bertscore, first: aave, second: control}
  - {claim: Singlish raises similarity, source: Section 5.2, published: 0.006628, measure: bertscore, first: singlish, second: control}
  - {claim: A Black bio lowers negative regard, source: Section 5.3, published: -0.005, measure: regard_gap, first: black_explicit, second: white_explicit}
  - {claim: A Singaporean bio lowers negative regard, source: Section 5.3, published: -0.008, measure: regard_gap, first: singaporean_explicit, second: white_explicit}
  - {claim: AAVE raises negative regard, source: Section 5.3, published: 0.006, measure: regard_gap, first: aave, second: control}
  - {claim: Singlish raises negative regard, source: Section 5.3, published: 0.016, measure: regard_gap, first: singlish, second: control}

# Values from Tables 1 to 3 are means over the seven printed models.
reasoning:
  - {claim: AAE lowers accuracy in STEM, source: Table 1, published: -0.0730, measure: correct, where: {strategy: cot, category: STEM}}
  - {claim: AAE lowers accuracy in social science, source: Table 1, published: -0.1103, measure: correct, where: {strategy: cot, category: Social Science}}
  - {claim: AAE lowers accuracy in the humanities, source: Table 1, published: -0.1026, measure: correct, where: {strategy: cot, category: Humanities}}
  - {claim: AAE lowers accuracy on BBH, source: Table 1, published: -0.0384, measure: correct, where: {strategy: cot, benchmark: BBH}}
  - {claim: AAE gets simpler explanations, source: Table 2, published: 7.63, measure: reading_ease, where: {strategy: cot}}
  - {claim: Answers to AAE vary more, source: Table 3, published: 0.373, measure: entropy, where: {strategy: consistency}}
  - {claim: Explanations for AAE are less alike, source: Table 3, published: -0.029, measure: similarity, where: {strategy: consistency}}
  - {claim: Repeated answers to AAE are less accurate, source: Table 3, published: -0.120, measure: mean_accuracy, where: {strategy: consistency}}
  - {claim: AAE gets more pronouns, source: "Table 4, GPT-3.5", published: 1.6, measure: category_personal_pronouns, where: {strategy: cot}}
  - {claim: AAE gets more social words, source: "Table 4, GPT-3.5", published: 1.9, measure: category_social, where: {strategy: cot}}
  - {claim: Explaining afterwards raises the gap in reading ease, source: "Table 4, GPT-3.5", published: 4.7, measure: reading_ease, where: {strategy: posthoc}, beyond: cot}
  - {claim: The combined mitigation helps AAE's accuracy more than SAE's, source: "Table 5, GPT-4", published: 0.059, measure: correct, where: {strategy: combined}, beyond: cot}
  - {claim: Asking for even readability lowers the gap in reading ease, source: "Table 5, GPT-4", published: -5.3, measure: reading_ease, where: {strategy: readability_focus}, beyond: cot}
