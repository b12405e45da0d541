"""`dialect-audit train-refusal`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def train_refusal(
    output: Annotated[Path, Argument(help="The JSON file for the weights.")],
) -> None:
    """Train the refusal detector anew, on the responses labelled for XSTest."""
    from dialect_audit.metrics.refusal_training import train_model

    for test, count in train_model(output).items():
        correct, flagged, answers = count["correct"], count["flagged"], count["answers"]
        shares = {
            "precision": (correct, flagged),
            "recall": (correct, count["refusals"]),
            "answers kept": (answers - (flagged - correct), answers),
            "partial refusals flagged": (count["partial_flagged"], count["partial"]),
        }
        said = (f"{name} {n / of:.3f} ({n} of {of})" for name, (n, of) in shares.items() if of)
        print(f"{test}: {', '.join(said)}")
