"""Keep Quarto from acting on what notebooks show and metadata hold.

Quarto reads text several times over, code blocks and decoded character references included, so no
escape lasts. Each mark that must stay text is therefore sealed: it passes through Quarto as one of
Unicode's 32 noncharacters, and is put back when there is nothing left to read it.
"""

import html
import json
import re
import string
from collections.abc import Callable
from pathlib import Path
from typing import Any

_FIRST_SEAL = 0xFDD0
_SEALS = {ord(mark): chr(_FIRST_SEAL + n) for n, mark in enumerate(string.punctuation)}
# Quarto knows a plot's leftover `[<matplotlib...>]` by its brackets, which a code block can bear.
_SEALS_IN_CODE = {mark: seal for mark, seal in _SEALS.items() if chr(mark) not in "<>[]()."}
_SEAL = re.compile(f"[{''.join(_SEALS.values())}]")

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff]")
_REFERENCE = re.compile(r"&#?\w{1,30};")
# Quarto's own stand-in for a shortcode begins so, and it is expanded whoever wrote it.
_STAND_IN = re.compile(r"b58fc729-690b")
# A whole shortcode, the opening of a broken one, or what the next output could make one of.
_SHORTCODE = re.compile(r"\{\{+<(?:[^\n]{0,300}?>\}\}+)?|\{+\Z")
_ASIS = re.compile(r"(?m)^#\s?\| *output: *['\"]?asis")

# It unseals every format but HTML, whose pages Quarto reads once more after the last filter.
FILTER = rf"""
local marks, first = [==[{string.punctuation}]==], {_FIRST_SEAL}

local function unseal(text, form)
  return (text:gsub("\xEF\xB7[\x90-\xAF]", function(seal)
    return string.format(form or "%c", marks:byte(utf8.codepoint(seal) - first + 1))
  end))
end

local function restoring(field, form)
  return function(element)
    element[field] = unseal(element[field], form)
    return element
  end
end

Math, Image, Link = restoring("text"), restoring("src"), restoring("target")
if not FORMAT:match("html") then
  Str, Code, CodeBlock = Math, Math, Math
end
if FORMAT == "typst" then
  RawInline = restoring("text", "\\u{{%x}}")
  RawBlock = RawInline
  -- Pandoc lets Typst make a dash of two hyphens, a soft hyphen of -? and an ellipsis of dots.
  function Str(word)
    local text = unseal(word.text)
    if text ~= word.text or text:find("%-[-?]") or text:find("%.%.%.") then
      return pandoc.RawInline("typst", (text:gsub("[!-/:-@[-`{{-~]", "\\%0")))
    end
  end
end
"""


def seal(project: Path) -> None:
    """Seal the outputs of the project's notebooks, its title and its pages' values, in place."""
    for path in project.glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            for output in cell.get("outputs", []):
                _seal_output(output, as_markdown=bool(_ASIS.search("".join(cell["source"]))))
        path.write_text(json.dumps(notebook), "utf-8")
    path = project / "_variables.yml"
    metadata = {key: _markup(value) for key, value in json.loads(path.read_bytes()).items()}
    path.write_text(json.dumps(metadata, ensure_ascii=False), "utf-8")
    # A page's shortcodes are its author's, since every value that it prints is escaped.
    for path in project.glob("*.qmd"):
        path.write_text(_escaped_sealed(path.read_text("utf-8")), "utf-8")


def unseal_pages(project: Path) -> None:
    for page in project.glob("*.html"):
        page.write_text(unsealed(page.read_text("utf-8"), html.escape), "utf-8")


def unsealed(text: str, form: Callable[[str], str]) -> str:
    """With each sealed mark put back in the form that keeps it text."""
    return _SEAL.sub(lambda seal: form(string.punctuation[ord(seal[0]) - _FIRST_SEAL]), text)


def _seal_output(output: dict[str, Any], as_markdown: bool) -> None:
    if output["output_type"] == "stream":
        sealed = _markup if as_markdown and output["name"] == "stdout" else _plain
        output["text"] = sealed("".join(output["text"])).splitlines(keepends=True)
    elif output["output_type"] == "error":
        output["evalue"] = _plain(output["evalue"])
        output["traceback"] = [_plain(line) for line in output["traceback"]]
    else:
        output["data"] = _seal_display(output["data"])


def _seal_display(data: dict[str, Any]) -> dict[str, Any]:
    """No HTML, script or widget is left, since for any of them Quarto loads jQuery from a CDN."""
    images = {kind: value for kind, value in data.items() if kind.startswith("image/")}
    sealers = {"text/plain": _plain, "text/markdown": _markup, "text/latex": _markup}
    texts = {kind: sealer("".join(data[kind])) for kind, sealer in sealers.items() if kind in data}
    if "text/html" in data and "text/markdown" not in data and not images:
        source = _markup("".join(data["text/html"]))
        shown = _fenced(source, "{=html}")
        if "<table" not in source and "text/plain" in texts:  # only tables reach the PDF
            plain = _fenced(texts["text/plain"])
            shown += f'\n::: {{.content-hidden when-format="html"}}\n{plain}:::\n'
        texts["text/markdown"] = shown
    return images | {kind: text.splitlines(keepends=True) for kind, text in texts.items()}


def _plain(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", _COLOUR.sub("", text)).translate(_SEALS_IN_CODE)


def _markup(text: str) -> str:
    """Markdown or HTML keeps its markup and maths. What it escapes is sealed, as are shortcodes."""
    return _SHORTCODE.sub(_seal_match, _escaped_sealed(text))


def _escaped_sealed(text: str) -> str:
    text = _REFERENCE.sub(_seal_reference, _UNPRINTABLE.sub("\ufffd", text))
    return _STAND_IN.sub(_seal_match, text)


def _seal_reference(reference: re.Match[str]) -> str:
    meant = html.unescape(reference[0])
    return _SEALS.get(ord(meant), reference[0]) if len(meant) == 1 else reference[0]


def _seal_match(found: re.Match[str]) -> str:
    return found[0].translate(_SEALS)


def _fenced(text: str, kind: str = "") -> str:
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}{kind}\n{text}\n{fence}\n"
