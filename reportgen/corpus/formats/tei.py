"""Extract the reading text of a TEI document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import _Element

from reportgen.corpus.formats.xml import collapse_whitespace, get_local_name, parse_xml
from reportgen.corpus.normalisation import attach_lemma
from reportgen.corpus.text import ParsedFile
from reportgen.notices import UnreadableFileError

_BLOCK_TAGS = {
    "ab", "addrLine", "argument", "back", "body", "byline", "castItem", "cell", "closer",
    "dateline", "div", "div1", "div2", "div3", "div4", "docImprint", "epigraph", "figure", "front",
    "head", "item", "label", "lg", "opener", "p", "row", "salute", "signed", "sp", "speaker",
    "stage", "text", "titlePage", "titlePart", "trailer", "u",
}  # fmt: skip
_SKIPPED_TAGS = {
    "am", "binaryObject", "del", "desc", "figDesc", "formula", "fs", "fw", "index", "interp",
    "metamark", "surplus", "teiHeader",
}  # fmt: skip
# Two adjacent elements of these kinds never share a word.
_PHRASE_TAGS = {
    "addName", "author", "bibl", "country", "date", "foreign", "forename", "genName", "measure",
    "name", "nameLink", "num", "orgName", "persName", "placeName", "quote", "ref", "region",
    "roleName", "rs", "said", "settlement", "surname", "term", "time", "title",
}  # fmt: skip
_DELIMITERS = {"l": ("", "\n"), "q": ('"', '"'), "space": (" ", "")}
_BREAKS = {"lb": "\n", "pb": " ", "cb": " ", "gb": " ", "milestone": " ", "caesura": " "}
_PREFERRED_TAGS = ("corr", "reg", "expan", "lem")
# XML cannot contain these markers. Both remove adjacent white space; the first also a hyphen.
_WORD_BREAK, _JOIN = "\0", "\1"
_MARKERS = re.compile(r"[-‐¬=⸗]?\s*\x00[\s\x00]*| *\x01[ \x01]*")


def read_tei(markup: str, *, use_lemmas: bool) -> ParsedFile:
    """Each top-level ``<text>`` is a document."""
    root = parse_xml(markup)
    texts = list(_find_texts(root))
    if not texts:
        raise UnreadableFileError("is a TEI file without a <text> element")
    file = ParsedFile.from_texts(*(_Renderer(use_lemmas).render_text(text) for text in texts))
    sentence_chars = sum(map(_count_characters, root.iter("{*}s")))
    is_segmented = sentence_chars > 0 and sentence_chars > 0.8 * sum(map(_count_characters, texts))
    return replace(
        file,
        line_mode="wrapped" if is_segmented else "auto",
        is_segmented=is_segmented,
        has_lemmas=root.find(".//*[@lemma]") is not None,
    )


def _count_characters(element: _Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _find_texts(element: _Element) -> Iterator[_Element]:
    name = get_local_name(element)
    _reject_include(element)
    if name == "text":
        yield element
    elif name not in ("teiHeader", "facsimile", "standOff"):
        for child in element:
            yield from _find_texts(child)


def _reject_include(element: _Element) -> None:
    if element.tag.endswith("XInclude}include"):
        raise UnreadableFileError(
            "takes text from another file with xi:include, which is never loaded; "
            "merge the files first, as xmllint --xinclude does"
        )


class _Renderer:
    def __init__(self, use_lemmas: bool) -> None:
        self._use_lemmas = use_lemmas
        self._queue: list[_Element] = []

    def render_text(self, text: _Element) -> str:
        self._queue = [text]  # Notes are appended, so that they don't interrupt sentences.
        content = "\n\n".join("".join(self._render_content(element)) for element in self._queue)
        return _MARKERS.sub("", content) if _WORD_BREAK in content or _JOIN in content else content

    def _render_content(self, element: _Element) -> Iterator[str]:
        yield collapse_whitespace(element.text)
        follows_phrase = False
        for child in element:
            is_phrase = get_local_name(child) in _PHRASE_TAGS
            if follows_phrase and is_phrase:
                yield " "
            yield from self._render_element(child)
            yield collapse_whitespace(child.tail)
            follows_phrase = is_phrase and not child.tail

    def _render_element(self, element: _Element) -> Iterator[str]:
        name = get_local_name(element)
        if name in ("w", "pc"):
            yield self._render_token(element, name)
        elif name == "note":
            self._queue.append(element)
        elif name in _BREAKS:
            is_within_word = element.get("break") == "no" or element.get("type") == "inWord"
            yield _WORD_BREAK if is_within_word else _BREAKS[name]
        elif name == "gap":
            extent = f"{element.get('unit')} {element.get('extent')}"
            yield "" if "char" in extent or "letter" in extent else " "
        elif name == "subst":
            for child in element:
                yield from self._render_element(child)
        elif name in ("choice", "app", "rdgGrp") and len(element):
            options = [*element, *element.findall("{*}rdgGrp/{*}lem")]
            preferred = (child for child in options if get_local_name(child) in _PREFERRED_TAGS)
            yield from self._render_element(next(preferred, element[0]))
        elif name not in _SKIPPED_TAGS:
            _reject_include(element)
            before, after = _DELIMITERS.get(name, ("", ""))
            if name in _BLOCK_TAGS or name == "s":
                part = element.get("part") if name == "s" else None
                before = " " if part in ("M", "F") else "\n\n"
                after = " " if part in ("I", "M") else "\n\n"
            yield before
            yield from self._render_content(element)
            yield after

    def _render_token(self, element: _Element, name: str) -> str:
        form = "".join(self._render_content(element)).strip()
        join, part = element.get("join"), element.get("part")
        if self._use_lemmas:
            if element.find(".//*[@lemma]") is not None:
                return f" {form} "
            is_continuation = part in ("M", "F") and element.get("lemma")
            return "" if is_continuation else f" {attach_lemma(form, element.get('lemma', ''))} "
        before = _JOIN if join in ("left", "both") or part in ("M", "F") else " " * (name == "w")
        return before + form + _JOIN * (join in ("right", "both") or part in ("I", "M"))
