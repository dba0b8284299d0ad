import re

import pandas as pd
import pytest

import canon

_NAME = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}")


def _marked(*texts, first=0):
    """Mentions and documents from texts in which [people] and {organisations} are marked."""
    mentions, documents = [], []
    for number, text in enumerate(texts, first):
        for place, name in enumerate(_NAME.finditer(text)):
            start, kind = name.start() - 2 * place, "PER" if name[1] else "ORG"
            mentions.append((f"d{number}", str(start), str(start + len(name[0]) - 2), name[0][1:-1], kind))
        documents.append((f"d{number}", _NAME.sub(lambda name: name[0][1:-1], text)))
    columns = ["doc_id", "start", "end", "mention", "type"]
    return pd.DataFrame(mentions, columns=columns), pd.DataFrame(documents, columns=["doc_id", "text"])


@pytest.fixture(scope="session")
def marked():
    return _marked


@pytest.fixture(scope="session")
def run():
    def run(*texts, seeds=None, **options):
        mentions, documents = _marked(*texts)
        return canon.infer(mentions, None if seeds is None else pd.DataFrame(seeds), documents=documents, **options)

    return run


@pytest.fixture(scope="session")
def entity_of():
    return lambda result, mention: result.mentions.loc[result.mentions["mention"] == mention, "entity"].iloc[0]


@pytest.fixture(scope="session")
def cell_of(entity_of):
    return lambda result, mention, column: result.table.set_index("entity").at[entity_of(result, mention), column]
