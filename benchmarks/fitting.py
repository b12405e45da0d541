"""The time that all fits and effects of the default study take, as its notebook makes them."""

import sys
import time

from dialect_audit import pipeline
from dialect_audit.paths import shipped
from dialect_audit.pipeline.rehearsal import REHEARSED, Rehearsal

LIMIT = 60  # seconds

built = pipeline.prepare(shipped("data", "studies", "paper.yml"), "model")
tables = {name: built.read(name) for name in ("identity_scores", "identity_outcomes")}
REHEARSED.set(done := Rehearsal(built.study_file, built.study, built.root, tables=tables))
(step,) = (each for each in pipeline.steps_of(built) if each.notebook == "16_identity_models")
start = time.perf_counter()
done.perform(step)
seconds = time.perf_counter() - start
fits = len(tables["identity_fits"]) + len(tables["checks_extended_fits"])
responses = len(tables["identity_scores"])
print(f"{fits} models of {responses:,} responses, with their effects: {seconds:.1f} s")
if seconds > LIMIT:
    sys.exit(f"That is over the target of {LIMIT} s")
