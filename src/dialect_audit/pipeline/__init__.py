"""Run the notebooks, each only if something that it read has changed."""

from typing import TYPE_CHECKING

from dialect_audit.exports import on_first_use

if TYPE_CHECKING:
    from dialect_audit.pipeline.rehearsal import scored_again
    from dialect_audit.pipeline.running import build, prepare, run_notebooks
    from dialect_audit.pipeline.steps import steps_of

__all__ = ["build", "prepare", "run_notebooks", "scored_again", "steps_of"]

on_first_use(globals())
