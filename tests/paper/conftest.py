import pandas as pd
import pytest

from canon.corpus.encoding import encode
from canon.models.constraints import bundle_constraints
from canon.models.paper.settings import PaperSettings


@pytest.fixture
def build():
    """Bind the model to mentions (a list of texts, or a frame) and seeds."""

    def build(mentions, seeds=None, constraints=(), **options):
        frame = mentions if isinstance(mentions, pd.DataFrame) else pd.DataFrame({"mention": mentions})
        corpus = encode(frame, seeds)
        bundles = bundle_constraints(constraints, list(frame["mention"]), corpus.seeds.columns)
        return PaperSettings(**options).build(corpus, bundles)

    return build
