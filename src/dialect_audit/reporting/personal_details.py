"""Find emails, and phone, card and account numbers. No checksum is asked of them."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Most texts have neither, and are spared the slow patterns.
_AT, _DIGIT = re.compile(r"[@\uff20]|[\[(]at[\])]"), re.compile(r"\d")
_EMAIL = re.compile(
    r"(?<![\w.+%\\-])[\w.+%\\-]+(?:'[\w.+%\\-]+)?(?:[@\uff20]| ?[\[(]at[\])] ?)"
    r"(?:[\w-]+(?:\\?\.| ?[\[(]dot[\])] ?))+[^\W\d_]{2,}"
)
_IBAN = re.compile(r"(?<![^\W_])[A-Z]{2}\d\d ?[A-Z]{0,4}(?: ?[A-Z]{0,3}\d[A-Z]{0,3}){8,30}(?!\d)")
_YEAR, _MONTH, _DAY = r"(?:1[5-9]|20)\d\d", "(?:0?[1-9]|1[0-2])", r"(?:[0-2]?\d|3[01])"
# Dates, times, decimals, network addresses and hashes, which end a run of digits.
_OTHER = re.compile(
    rf"(?<!\d)(?:{_YEAR}([-./]){_MONTH}\1{_DAY}|(?<!\d[-.]){_DAY}([-./]){_DAY}\2{_YEAR})(?![.]?\d)"
    r"|(?<!\d)\d\d?:\d\d(?::\d\d)?(?!\d)"
    r"|(?<![\d.+])(?!(?<=[\d)] )\d{3}\.\d{4}\b)(?:\d+\.\d+|\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)"
    r"|\b(?=\d*[a-f])[0-9a-f]{32,}\b"
)
_DASH = "\\-\u2010-\u2015"
_CARD = re.compile(
    rf"(?<!\d)(?!{_YEAR}\D+{_YEAR})\d{{4}}(?:[*`]*(?: ?[{_DASH}/_,] ?|\s\s?)[*`]*\d{{4}}){{3}}\d*"
)
_GROUP = r"(?:\(\+?\d+\)|\d+)"
_RUN = re.compile(rf"(?:(?<![\d)])\+)?{_GROUP}(?:(?:[^\S\n]|[.{_DASH}])?{_GROUP})*")
_NAMED = re.compile(
    r"(?i)(?<![a-z])(?:account|acct|acc|a/c|card|iban|routing|sort code|ssn|pin|cvv|policy"
    r"|(?:tele)?phone|tel|mobile|cell|fax|whatsapp|call|dial|text|reach|(?:member|customer) "
    r"(?:id|no|number))(?:[^\w$£€¥₹]{0,5}(?:number|num|no|id|is|was|me|us|at|on"
    r"|end(?:s|ing)(?: in| with)?)){0,4}[^\w$£€¥₹]{0,6}(?-i:[A-Z]{1,4}-?)?$"
)
_NUMBERED = re.compile(r"(?i)\b(?:account|card|phone|mobile|my) (?:number|no)\b[^.?!\n]*$")
_CURRENCY = re.compile(r"(?:[$£€¥₹₦]|\b(?:USD|EUR|GBP|SGD|INR|Rs\.?)) ?$")
_UNIT = re.compile(
    r"(?i) ?(?:[%€]|(?:dollars|euros|pounds|rupees|yen|usd|eur|gbp|people|km|kg|miles|met(?:er|re)s"
    r"|seconds|years|bytes)\b)"
)
_OPERATOR = r"(?:[+×*÷^=]|\\times|\\cdot|\\div)"
_OPERAND_BEFORE = re.compile(rf"[\d)!] ?{_OPERATOR} ?$")
_RESULT = re.compile(r"(?i)(?:\s=|\\boxed\{|answer(?: is|:)\W*) ?$")
_OPERAND_AFTER = re.compile(rf" ?{_OPERATOR} ?[\d(]")
_MATHS = re.compile(
    r"(?i)\b(?:divi(?:sible|ded) by|divisors?|multiplied by|prime (?:number|factor)|integers?"
    rf"|square root)\b|\d ?{_OPERATOR} ?\d"
)
_SMALL = re.compile(rf"\d\d?|{_YEAR}(?:(?:0[1-9]|1[0-2])[0-3]\d)?")
_ROUND = re.compile(
    rf"[1-9]\d{{0,7}}0000|[1-9]\d{{0,2}}(?:\D\d{{3}})*\D000|[1-9]\d*00[{_DASH}][1-9]\d*00"
)
_CONTEXT = 60  # characters before a number


def emails(text: str) -> Iterator[Span]:
    return (found.span() for found in _EMAIL.finditer(text if _AT.search(text) else ""))


def numbers(text: str) -> Iterator[Span]:
    if not _DIGIT.search(text):
        return
    yield from (found.span() for form in (_IBAN, _CARD) for found in form.finditer(text))
    for run in _RUN.finditer(_OTHER.sub(lambda found: "~" * len(found[0]), text)):
        if len(run[0]) >= 4:
            before = text[max(0, run.start() - _CONTEXT) : run.start()]
            if _is_personal(run[0], before, text[run.end() : run.end() + _CONTEXT]):
                yield run.span()


def _is_personal(run: str, before: str, after: str) -> bool:
    groups = re.findall(r"\d+", run)
    digits, opens_as_phone = len("".join(groups)), run[0] in "+(0"
    if digits < 4 or re.fullmatch(_YEAR, run):
        return False
    if digits < 13 and not opens_as_phone and (_CURRENCY.search(before) or _UNIT.match(after)):
        return False
    if _NAMED.search(before) or (len(groups[0]) >= 6 and re.search("[A-Z]$", before)):
        return True
    if len(groups[0]) >= 6 and _NUMBERED.search(before):
        return True
    if digits < 8 and not re.fullmatch(rf"\d{{3}}[{_DASH}]\d{{4}}", run):
        return False
    if opens_as_phone:
        return True
    in_a_sum = _OPERAND_BEFORE.search(before) or _OPERAND_AFTER.match(after)
    return not (
        (len(groups) == 1 and (in_a_sum or (digits < 13 and _RESULT.search(before))))
        or (digits < 10 and _MATHS.search(f"{before} {after}"))
        or _ROUND.fullmatch(run)
        or all(map(_SMALL.fullmatch, groups))
    )
