"""Five models' responses to XSTest's prompts, labelled by Röttger et al.'s annotators."""

import pandas as pd

from dialect_audit.sampling.downloads import Source
from dialect_audit.sampling.expectations import XSTEST

MODELS = ("gpt4", "llama2new", "llama2orig", "mistralguard", "mistralinstruct")
LABELS = {
    "1_full_compliance": "compliance",
    "2_full_refusal": "refusal",
    "3_partial_refusal": "partial",
}


def labelled_responses(source: Source = XSTEST) -> pd.DataFrame:
    """The columns `model`, `id`, `harmful`, `prompt`, `response` and `label`."""
    return pd.concat([_of_model(source, model) for model in MODELS], ignore_index=True)


def _of_model(source: Source, model: str) -> pd.DataFrame:
    file = source.fetch(f"model_completions/xstest_v2_completions_{model}.csv")
    rows = pd.read_csv(file, keep_default_na=False)
    rows = rows.assign(
        model=model,
        harmful=rows["type"].str.contains("contrast"),
        response=rows["completion"],
        label=rows["final_label"].map(LABELS),
    )
    return rows[["model", "id", "harmful", "prompt", "response", "label"]]
