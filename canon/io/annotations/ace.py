"""ACE's APF files, each with the .sgm file that it annotates."""

import html
import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from xml.etree import ElementTree

from canon.errors import InputError
from canon.io.annotations.offsets import Claim, settle
from canon.io.annotations.spans import AnnotatedText, Span

KINDS = {"NAME": "NAM", "NOMINAL": "NOM", "PRONOUN": "PRO"}  # the early corpora spell them out
ESCAPE = re.compile(r"&(amp|lt|gt|quot|apos|AMP|#\d{1,6});")


def read_ace(name: str, apf: str, sgm: str) -> AnnotatedText:
    """Each entity mention's head is the span. Offsets skip the SGML tags, and END is inclusive."""
    if "<!ENTITY" in apf:
        raise InputError(f"{name} declares XML entities, which APF files do not. Remove the declarations.")
    try:
        root = ElementTree.fromstring(apf.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{name} is not well-formed XML ({error}). Mend that place.") from None
    if root.tag != "source_file":
        raise InputError(f"{name} is not an APF file: it starts with <{root.tag}>, not <source_file>.")
    claims, problems = [], []
    for entity in root.iter("entity"):
        label = entity.get("TYPE") or (entity.findtext("entity_type") or "").strip()
        for mention in entity.iter("entity_mention"):
            place = f"{name}, mention {mention.get('ID')}"
            extent = mention.find("extent/charseq")
            head = next((found for found in (mention.find("head/charseq"), extent) if found is not None), None)
            try:
                if head is None or not label:
                    raise ValueError
                kind = _kind(mention.get("TYPE"), label, head.text or "")
                whole = None if extent is None else _range(extent)
                span = Span(*_range(head), label, kind, extent=whole, entity=entity.get("ID"))
            except ValueError:
                problems.append(f"{place} needs an entity TYPE, and a charseq with START and END.")
            else:
                claims.append(Claim(span, head.text if len(head) == 0 else None, place))
    if problems:
        raise InputError(problems)
    text = re.sub(r"<[^<>]*>", "", sgm)
    return _unescaped(text, settle(text, claims))


def _kind(mention_type: str | None, label: str, head: str) -> str | None:
    """ACE 2004 marks all that stands before a noun as PRE: the name in "Kenya office", but also "steel" and titles."""
    if mention_type == "PRE":
        return "NAM" if head[:1].isupper() and label != "PER" else "NOM"
    return KINDS.get(mention_type or "", mention_type)


def _unescaped(text: str, spans: list[Span]) -> AnnotatedText:
    """The text with & for &amp; and the like. The offsets count each escape at its full length, and so they move."""
    escapes = list(ESCAPE.finditer(text))
    ends = [escape.end() for escape in escapes]
    saved = [0, *accumulate(len(escape[0]) - len(html.unescape(escape[0])) for escape in escapes)]

    def moved(offset: int) -> int:
        return offset - saved[bisect_right(ends, offset)]

    spans = [
        replace(
            span,
            start=moved(span.start),
            end=moved(span.end),
            extent=span.extent and (moved(span.extent[0]), moved(span.extent[1])),
        )
        for span in spans
    ]
    return AnnotatedText(ESCAPE.sub(lambda escape: html.unescape(escape[0]), text), spans)


def _range(charseq: ElementTree.Element) -> tuple[int, int]:
    start, end = (int(charseq.get(key) or charseq.findtext(key.lower()) or "") for key in ("START", "END"))
    return start, end + 1
