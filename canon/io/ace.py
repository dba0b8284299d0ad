"""ACE's APF files, each with the .sgm file that it annotates."""

import re
from xml.etree import ElementTree

from canon.errors import InputError
from canon.io.offsets import Claim, settle
from canon.io.spans import AnnotatedText, Span

KINDS = {"NAME": "NAM", "NOMINAL": "NOM", "PRONOUN": "PRO"}  # the early corpora spell them out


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
                kind = KINDS.get(mention.get("TYPE", ""), mention.get("TYPE"))
                whole = None if extent is None else _range(extent)
                span = Span(*_range(head), label, kind, extent=whole, entity=entity.get("ID"))
            except ValueError:
                problems.append(f"{place} needs an entity TYPE, and a charseq with START and END.")
            else:
                claims.append(Claim(span, head.text if len(head) == 0 else None, place))
    if problems:
        raise InputError(problems)
    text = re.sub(r"<[^<>]*>", "", sgm)
    return AnnotatedText(text, settle(text, claims))


def _range(charseq: ElementTree.Element) -> tuple[int, int]:
    start, end = (int(charseq.get(key) or charseq.findtext(key.lower()) or "") for key in ("START", "END"))
    return start, end + 1
