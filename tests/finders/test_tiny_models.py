"""The spaCy and Hugging Face finders, on tiny models whose answers are set by hand."""

import math
import os

import pytest

from canon.errors import InputError
from canon.tagging.finders.labels import type_of
from canon.tagging.finders.spacy_finder import spacy_spans
from canon.tagging.finders.transformers_finder import transformers_spans

require = __import__ if os.environ.get("CI") else pytest.importorskip
SURE = 0.9


def found(finder, text, folder):
    (spans,) = finder([text], str(folder))
    return [(text[span.start : span.end], span.label) for span in spans]


def tokenizer_of(family, words):
    """A tokenizer that marks spaces as the family's real one does, and its vocabulary."""
    library = require("tokenizers")
    models, splitters = library.models, library.pre_tokenizers
    pieces = ["<pad>", "<s>", "</s>", "<unk>", "▁", *words]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    if family == "bert":
        tokenizer = library.Tokenizer(models.WordPiece(vocabulary, unk_token="<unk>"))
        tokenizer.normalizer = library.normalizers.BertNormalizer(lowercase=False)
        tokenizer.pre_tokenizer = splitters.BertPreTokenizer()
    elif family == "roberta":
        tokenizer = library.Tokenizer(models.WordLevel(vocabulary, "<unk>"))
        tokenizer.pre_tokenizer = splitters.ByteLevel(add_prefix_space=False)
    else:
        tokenizer = library.Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3))
        tokenizer.pre_tokenizer = splitters.Metaspace()
    tokenizer.post_processor = library.processors.RobertaProcessing(("</s>", 2), ("<s>", 1), add_prefix_space=False)
    return tokenizer, pieces


@pytest.fixture
def classifier(tmp_path):
    """Saves a network of no layers, which gives each token its tag with probability SURE, in windows of 32 tokens."""
    torch, transformers = require("torch"), require("transformers")

    def build(tag_of, family="bert"):
        tokenizer, pieces = tokenizer_of(family, tag_of)
        tags = list(dict.fromkeys(["O", *tag_of.values()]))
        config = transformers.BertConfig(
            vocab_size=len(pieces),
            hidden_size=len(tags),
            num_hidden_layers=0,
            num_attention_heads=1,
            max_position_embeddings=34,
            id2label=dict(enumerate(tags)),
        )
        network = transformers.BertForTokenClassification(config).requires_grad_(False)
        embeddings, one_hot = network.bert.embeddings, torch.eye(len(tags))
        embeddings.position_embeddings.weight.zero_()
        embeddings.token_type_embeddings.weight.zero_()
        embeddings.word_embeddings.weight.copy_(one_hot[[tags.index(tag_of.get(piece, "O")) for piece in pieces]])
        normalised = embeddings.LayerNorm(one_hot[0])
        log_odds = math.log(SURE / (1 - SURE) * (len(tags) - 1))
        network.classifier.weight.copy_(one_hot * log_odds / (normalised[0] - normalised[1]))
        network.save_pretrained(tmp_path)
        wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>")
        wrapped.save_pretrained(tmp_path)
        return tmp_path

    return build


@pytest.mark.parametrize(("family", "space"), [("bert", ""), ("roberta", "Ġ"), ("xlm-r", "▁")])
def test_a_first_name_is_kept_whatever_precedes_it(classifier, family, space):
    folder = classifier({f"{space}Nora": "B-PER", f"{space}Quill": "I-PER", f"{space}Leeds": "B-GPE"}, family)
    openings = ["", "said\n", "said\r\n\t", 'said "', "said “", "said '", "😀 (", "so—", "said\u00a0"]
    text = " ".join(f"{opening}Nora Quill of Leeds." for opening in openings * 3)
    assert found(transformers_spans, text, folder) == [("Nora Quill", "PER"), ("Leeds", "LOC")] * 27


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER I-PER B-PER",
        "B-PER I-PER E-PER S-PER",
        "B-persName I-persName L-persName U-persName",
        "B_name M_name E_name S_name",
        "PRS-B PRS-I PRS-I PRS-B",
    ],
)
def test_every_scheme_keeps_a_name_whole_and_its_neighbour_apart(classifier, tags):
    tags = tags.split()
    tag_of = dict(zip(["Nora", "May", "Quill", "Tom", "王", "小", "明", "赵"], tags * 2, strict=True))
    folder = classifier(tag_of | {"##kins": tags[0]})
    names = [name for name, _ in found(transformers_spans, "Nora May Quill Tomkins met 王小明王明赵和 Tom.", folder)]
    assert names == ["Nora May Quill", "Tomkins", "王小明", "王明", "赵", "Tom"]


def test_chinese_tokens_of_several_characters(classifier):
    folder = classifier({"王小": "B-PER", "明": "I-PER", "赵云": "B-PER", "到": "O", "南京": "B-LOC"}, "xlm-r")
    assert found(transformers_spans, "王小明赵云到南京", folder) == [
        ("王小明", "PER"),
        ("赵云", "PER"),
        ("南京", "LOC"),
    ]


def test_names_are_joined_at_punctuation_but_routes_are_not(classifier):
    people = dict.fromkeys(["J", "Quill", "Anne", "Marie", "O", "'", "Dea"], "B-PER")
    folder = classifier(people | dict.fromkeys(["Leeds", "York"], "B-LOC"))
    text = "J. Quill saw Anne-Marie O'Dea, and Quill. Anne took the Leeds-York line."
    names = [name for name, _ in found(transformers_spans, text, folder)]
    assert names == ["J. Quill", "Anne-Marie", "O'Dea", "Quill", "Anne", "Leeds", "York"]


def test_a_spans_probability_is_that_of_its_type_in_its_least_certain_word(classifier):
    folder = classifier({"Nora": "B-PER", "Quill": "I-PER", "Leeds": "B-LOC"})
    spans, none = transformers_spans(["Nora Quill left Leeds", " \n"], str(folder))
    assert [span.probability for span in spans] == pytest.approx([SURE + (1 - SURE) / 3, SURE], abs=1e-3)
    assert none == []


def test_labels_that_might_hide_people_are_refused(classifier):
    with pytest.raises(InputError, match="Its labels are: ORG, WHO"):
        found(transformers_spans, "Nora", classifier({"Nora": "B-WHO", "Acme": "B-ORG"}))
    assert found(transformers_spans, "Acme", classifier({"May": "B-DATE", "Acme": "B-ORG"})) == [("Acme", "ORG")]


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("PER", "persName PRS NAME name PERSON PS PER.NAM person-actor pers.ind"),
        ("ORG", "orgName OG company GPE_ORG organization-media"),
        ("LOC", "placeName geogName GPE GPE_LOC LC location"),
        (None, "MISC PERCENT PER.NOM DERIV_PER NORP"),
    ],
)
def test_labels_of_other_corpora(kind, labels):
    assert {type_of(label) for label in labels.split()} == {kind}


@pytest.fixture
def nlp():
    return require("spacy").blank("en")


@pytest.mark.parametrize("ruler", ["entity_ruler", "span_ruler"])
def test_a_ruler_may_test_parts_of_speech(nlp, tmp_path, ruler):
    patterns = [
        {"label": "persName", "pattern": [{"POS": "PROPN", "OP": "+"}]},
        {"label": "orgName", "pattern": "Acme"},
        {"label": "placeName", "pattern": "Leeds"},
    ]
    nlp.add_pipe(ruler).add_patterns(patterns)
    nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="cannot run"):
        found(spacy_spans, "Nora left.", tmp_path)
    nlp.add_pipe("attribute_ruler", first=True).add([[{"TEXT": {"IN": ["Nora", "Quill"]}}]], {"POS": "PROPN"})
    nlp.to_disk(tmp_path)
    expected = [("Nora Quill", "PER"), ("Acme", "ORG"), ("Leeds", "LOC")]
    assert found(spacy_spans, "Nora Quill left Acme in Leeds.", tmp_path) == expected


def test_a_pipeline_whose_labels_are_unknown_is_refused(nlp, tmp_path):
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "WHO", "pattern": "Nora"}])
    nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="Its labels are: WHO"):
        found(spacy_spans, "Nora left.", tmp_path)


def test_a_span_categorizer_gives_its_probability(nlp, tmp_path):
    nlp.add_pipe("spancat", config={"threshold": 0.0}).add_label("PERSON")
    nlp.initialize()
    nlp.to_disk(tmp_path)
    ((span,),) = spacy_spans(["Nora"], str(tmp_path))
    assert span.probability == pytest.approx(float(nlp("Nora").spans["sc"].attrs["scores"][0]), abs=1e-4)
