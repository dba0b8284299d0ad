"""What people call their columns, and matching a heading however it is typed."""

import re
from collections.abc import Container, Iterable

MENTION_COLUMNS = ("doc_id", "start", "end", "mention", "type", "left", "right")
TEXT_COLUMNS = ("text", "content", "body", "full_text", "document", "article", "正文", "文本", "内容")
ID_COLUMNS = ("doc_id", "document_id", "id", "filename", "file")


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Headings that say outright that a column holds names. The earlier ones win.
NAME_HEADINGS = _words(
    "mention mentions name names fullname person people company companies organisation organization "
    "姓名 名称 名稱 nom nombre nome naam"
)
# What a table calls the people or firms that it lists. Such a heading may also end in "name" or "s".
ROLE_HEADINGS = _words(
    "applicant artist assignee attendee author beneficiary borrower business buyer candidate client company contact "
    "contractor contributor correspondent customer defendant delegate director donor employee entity firm funder "
    "grantee guest individual institution inventor member officer org organisation organization owner participant "
    "passenger patient payee person plaintiff player recipient researcher resident respondent seller sender "
    "shareholder signatory speaker sponsor staff student subscriber supplier supporter tenant vendor visitor "
    "volunteer voter who witness"
)
# The parts of a name that a table may keep in columns of their own.
NAME_PARTS = {
    "given": _words("firstname givenname forename christianname first given fname vorname prénom prenom voornaam 名"),
    "middle": _words("middlename middleinitial middle tussenvoegsel"),
    "family": _words(
        "lastname surname familyname last family lname nachname familienname nomdefamille apellido cognome "
        "sobrenome achternaam 姓"
    ),
    "suffix": _words("namesuffix suffix"),
}
_OTHER_WORDS = _words(
    "account address affiliation age alias amount and birth born category city class code comment count country "
    "county date day department description display dob doc e email employer end entity event form full gender gift "
    "gold group id job label left legal list location mail mobile month no note number occupation of office or paid "
    "party phone place position postcode price probability ref reference region right role sex source start state "
    "status street subject tag team tel time title total town type url value word year zip "
    "adresse datum firma ort stadt titel titre ville ciudad fecha título 职务 单位 地址 电话 日期 城市 编号 序号 称谓"
)
_HEADING_WORDS = {*_OTHER_WORDS, *NAME_HEADINGS, *ROLE_HEADINGS, *TEXT_COLUMNS, *ID_COLUMNS}.union(*NAME_PARTS.values())


def header_key(name: str) -> str:
    """`Doc ID`, `doc-id` and `DOC_ID ` all have the key `docid`."""
    return re.sub(r"[\W_]+", "", name).casefold()


def unused_name(name: str, taken: Container[str], prefix: str) -> str:
    while name in taken:
        name = prefix + name
    return name


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """The column that is spelt as one of `names`, or else has its key. Earlier names win."""
    columns = list(columns)
    for name in names:
        if name in columns:
            return name
        for column in columns:
            if header_key(column) and header_key(column) == header_key(name):
                return column
    return None


def is_usual_heading(cell: str) -> bool:
    """Whether a cell is made of words that headings use, as "Date of birth" is, or ends in the word "name"."""
    if len(cell) > 60:
        return False
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|['’]s\b", " ", cell).casefold())
    known = all(word in _HEADING_WORDS or word.removesuffix("s") in _HEADING_WORDS for word in words)
    return bool(words) and (known or words[-1] in ("name", "names") or header_key(cell) in _HEADING_WORDS)


def names_a_role(heading: str) -> bool:
    """Whether a heading is like "Donor", "Authors", "Donor's name" or "Name of supplier"."""
    role = re.sub(r"^nameof(the)?|(full)?names?$", "", header_key(heading))
    return role in ROLE_HEADINGS or role.removesuffix("s") in ROLE_HEADINGS
