"""`dialect-audit data`."""

from dialect_audit.cli.arguments import DEFAULT_STUDY, StudyFile
from dialect_audit.errors import AuditError


def data(study: StudyFile = DEFAULT_STUDY) -> None:
    """Fetch a study's public data sets, so that its paper can show their prompts."""
    from dialect_audit.sampling.public import FETCH
    from dialect_audit.study import load

    designs, failures = load(study).designs.values(), []
    names = [name for design in designs for name in design.data_sets if name in FETCH]
    for name in dict.fromkeys(names):
        try:
            FETCH[name]()
        except AuditError as error:  # the others come from other places, and may still be had
            failures.append(f"{name}: {error}")
        else:
            print(f"{name}: at hand", flush=True)
    if failures:
        raise AuditError("Not every data set is at hand.\n" + "\n".join(failures))
    if names:
        print("Build the paper again, or run the explorer again, to see the prompts.")
    else:
        print("This study uses no public data set.")
