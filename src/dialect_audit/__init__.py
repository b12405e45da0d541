"""Does a language model serve people worse for who they say they are, or for how they write?"""

__version__ = "0.1.0"
__all__ = ["audit"]

TYPE_CHECKING = False  # type checkers take this for their own, and `typing` is slow to import
if TYPE_CHECKING:
    from dialect_audit.auditing import audit


def __getattr__(name: str) -> object:
    if name != "audit":
        raise AttributeError(f"dialect_audit has no {name!r}.")
    from dialect_audit import auditing

    return auditing.audit
