"""The endpoint and its page, on a running app."""

import io
import json
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import jsonschema
import pandas as pd
import pytest

import canon
from canon.results.decisions import fix_cell
from canon.workspace.linking import Endpoint

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")

MARKUP = "<b>Quill</b>"


def record(required, **optional):
    return {"type": "object", "required": list(required), "properties": required | optional}


def many(item):
    return {"type": "array", "items": item}


def keyed(item):
    return {"type": "object", "additionalProperties": item}


TEXT, NUMBER, WHOLE = ({"type": name} for name in ("string", "number", "integer"))
NAMED, TEMPLATE = {"id": TEXT, "name": TEXT}, TEXT | {"pattern": r"\{\{id\}\}"}
SERVICE = record({}, service_url=TEXT, service_path=TEXT)
CELL = {"oneOf": [record(own) | {"additionalProperties": False} for own in ({"str": TEXT}, {"int": WHOLE})]}
CANDIDATE = record(NAMED | {"score": NUMBER}, description=TEXT, match={"type": "boolean"}, type=many(record(NAMED)))
SCHEMAS = {
    "manifest": record(
        {
            "versions": many(TEXT) | {"contains": {"const": "0.2"}},
            "name": TEXT,
            "identifierSpace": TEXT,
            "schemaSpace": TEXT,
        },
        serviceVersion=TEXT,
        batchSize=WHOLE,
        defaultTypes=many(record(NAMED)) | {"uniqueItems": True},
        view=record({"url": TEMPLATE}),
        preview=record({"url": TEMPLATE, "width": WHOLE, "height": WHOLE}),
        suggest=keyed(SERVICE),
        extend=record({}, propose_properties=SERVICE),
    ),
    "results": keyed(record({"result": many(CANDIDATE)})),
    "suggestions": record({"result": many(record(NAMED, description=TEXT, notable=many(record(NAMED))))}),
    "proposals": record({"properties": many(record(NAMED))}, type=TEXT, limit=NUMBER),
    "extension": record({"meta": many(record(NAMED)), "rows": keyed(keyed(many(CELL)))}),
}
"""What the JSON schemas of the Reconciliation Service API 0.2 require of the fields that Canon sends."""


@pytest.fixture(scope="module")
def project(server, mentions):
    project = server.workspace.create("Linking")
    project.add_data(pd.concat([mentions, pd.DataFrame({"doc_id": ["x"], "mention": MARKUP, "type": "ORG"})]))
    project.runs.start(canon.Settings()).wait()
    return project


@pytest.fixture
def ids(project):
    return project.result().mentions.set_index("mention")["entity"].to_dict()


@pytest.fixture
def ask(server, project):
    """Send a request to the project's endpoint. Returns the status, the headers and the body, parsed if it is JSON."""
    Endpoint(project).enable()
    own = Endpoint(project).path

    def send(service="", *, method="GET", path=own, headers=(), **fields):
        form = urlencode({name: v if isinstance(v, str) else json.dumps(v) for name, v in fields.items()})
        connection = HTTPConnection(urlsplit(server.url).netloc, timeout=120)
        if method == "POST":
            headers = {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
            connection.request(method, path + service, form, headers)
        else:
            connection.request(method, f"{path}{service}?{form}", headers=dict(headers))
        response = connection.getresponse()
        body = response.read().decode()
        connection.close()
        is_json = response.headers["Content-Type"] == "application/json"
        return response.status, response.headers, json.loads(body) if is_json else body

    yield send
    Endpoint(project).disable()


def test_the_manifest_leads_to_each_service(ask, server, project, ids):
    manifest = ask()[2]
    assert manifest["versions"] == ["0.2"]
    assert {"name", "identifierSpace", "schemaSpace"} <= manifest.keys()
    assert manifest["defaultTypes"] == [{"id": "PER", "name": "Person"}, {"id": "ORG", "name": "Organisation"}]
    assert manifest["view"]["url"] == f"{server.url}/inspect?project={project.id}&entity={{{{id}}}}"

    def follow(service, **fields):
        return ask(service["service_path"], path=service["service_url"].removeprefix(server.url), **fields)[2]

    suggest = manifest["suggest"]
    assert [row["id"] for row in follow(suggest["entity"], prefix="tarr")["result"]] == [ids["Tarrow"]]
    assert follow(suggest["entity"], prefix=ids["Voss"])["result"][0]["name"] == "Margaret Voss"
    assert len(follow(suggest["entity"], prefix="kell", cursor=1)["result"]) == 1
    assert follow(suggest["property"], prefix="FIR") == {"result": [{"id": "first", "name": "first"}]}
    assert follow(suggest["type"], prefix="org") == {"result": [{"id": "ORG", "name": "Organisation"}]}
    proposed = follow(manifest["extend"]["propose_properties"], type="PER", limit=1)
    assert proposed == {"type": "PER", "limit": 1, "properties": [{"id": "title", "name": "title"}]}


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_batch_is_answered(ask, ids, method):
    queries = {
        "nickname": {"query": "Peggy Voss", "type": "PER", "type_strict": "should"},
        "doubtful": {"query": "A. Kell"},
        "limited": {"query": "A. Kell", "limit": 1},
        "narrowed": {"query": "Kell", "properties": [{"pid": "first", "v": {"id": "q1", "name": "Aron"}}]},
        "either": {"query": "Kell", "properties": [{"pid": "first", "v": ["Ada", 7, True]}]},
        "nameless": {"properties": [{"pid": "last", "v": "Tarrow"}]},
        "chinese": {"query": "王小明先生"},
        "id": {"query": ids["Voss"]},
        "stranger": {"query": "Zed Voss"},
        "broken \ud800": {"query": "\ud800"},
    }
    status, _, batch = ask(method=method, queries=queries)
    assert status == 200
    found = {
        key: [(row["id"], row["match"]) for row in own["result"] if row["score"] > 5] for key, own in batch.items()
    }
    found["doubtful"].sort(key=lambda row: row[0] != ids["Ada Kell"])
    assert len(found.pop("limited")) == 1
    assert found.pop("either")[0] == (ids["Ada Kell"], True)
    assert found == {
        "nickname": [(ids["Voss"], True)],
        "doubtful": [(ids["Ada Kell"], False), (ids["Aron Kell"], False)],
        "narrowed": [(ids["Aron Kell"], True)],
        "nameless": [(ids["Tarrow"], True)],
        "chinese": [(ids["王小明"], True)],
        "id": [(ids["Voss"], True)],
        "stranger": [],
        "broken \ud800": [],
    }
    row = batch["nickname"]["result"][0]
    assert 90 < row["score"] <= 100
    assert (row["name"], row["type"]) == ("Margaret Voss", [{"id": "PER", "name": "Person"}])


def test_cells_are_fetched_with_the_latest_decisions(ask, project, ids):
    query = {"ids": [ids["Voss"], "gone"], "properties": [{"id": "middle"}, {"id": "mention_count"}]}
    assert ask(method="POST", extend=query)[2] == {
        "meta": [{"id": "middle", "name": "middle"}, {"id": "mention_count", "name": "mention_count"}],
        "rows": {
            ids["Voss"]: {"middle": [], "mention_count": [{"int": 2}]},
            "gone": {"middle": [], "mention_count": []},
        },
    }
    project.decide(fix_cell(project.result(), ids["Voss"], "middle", "Ann"))
    assert ask(extend=query)[2]["rows"][ids["Voss"]]["middle"] == [{"str": "Ann"}]
    project.undo()


def test_a_preview_shows_names_as_text(ask, ids):
    _, headers, page = ask("/preview", id=ids[MARKUP])
    assert "&lt;b&gt;Quill" in page
    assert MARKUP not in page
    assert "default-src 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({"queries": "{"}, 400, "not valid JSON"),
        ({"queries": []}, 400, "JSON object"),
        ({"queries": {f"q{i}": {"query": "Voss"} for i in range(1001)}}, 413, "limit is 1,000"),
        ({"queries": "x" * 10_000_000}, 413, "10 MB"),
        ({"extend": {"ids": "e1"}}, 400, "“ids”"),
        ({"callback": "f", "queries": {}}, 400, "JSONP"),
        ({}, 400, "needs a field"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_explained(ask, fields, status, message):
    found, _, body = ask(method="POST", **fields)
    assert found == status
    assert message in body["message"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({}, "“query” or “properties”"),
        ({"query": 7}, "must be text"),
        ({"query": "Voss", "limit": 0}, "positive"),
        ({"query": "Voss", "properties": ["first"]}, "“pid”"),
        ({"query": "Voss", "properties": [{"pid": "shoe", "v": 9}]}, "no column “shoe”"),
        ({"properties": [{"pid": "serial", "v": [{"id": "x", "name": "y"}]}]}, "no column “serial”"),
        ({"query": "Voss " * 300}, "1,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_query_gets_an_empty_result_of_its_own(ask, ids, query, message):
    status, _, batch = ask(method="POST", queries={"bad": query, "good": {"query": "Edmund Tarrow"}})
    assert status == 200
    assert batch["bad"]["result"] == []
    assert message in batch["bad"]["error"]
    assert batch["good"]["result"][0]["id"] == ids["Tarrow"]


@pytest.mark.parametrize("service", ["", "/list"])
def test_every_response_fits_its_schema(ask, project, service):
    project.list.set(pd.DataFrame({"id": ["e1", "v7"], "name": ["TARROW, Edmund", "VOSS, Margaret"], "town": "Ely"}))
    asked = {"a": {"query": "Edmund Tarrow", "type": "unheard of"}, "b": {"query": ""}, "c": []}
    responses = [
        ("manifest", ask(service)),
        ("results", ask(service, queries=asked)),
        ("suggestions", ask(f"{service}/suggest/entity", prefix="tarrow")),
        ("suggestions", ask(f"{service}/suggest/property", prefix="")),
        ("suggestions", ask(f"{service}/suggest/type", prefix="")),
        ("proposals", ask(f"{service}/properties", type="PER")),
        ("extension", ask(service, extend={"ids": ["e1"], "properties": [{"id": "last"}, {"id": "mention_count"}]})),
    ]
    project.undo()
    for shape, (status, _, body) in responses:
        assert status == 200
        jsonschema.validate(body, SCHEMAS[shape])
        assert body.get("result", True)
    best = responses[1][1][2]["a"]["result"][0]
    assert (best["name"], best["match"]) == ("TARROW, Edmund" if service else "Edmund Tarrow", True)


def test_only_the_present_secret_opens_it(ask, server, project):
    other = server.workspace.create("Another")
    assert Endpoint(other).path is None
    secret = Endpoint(project).path.rpartition("/")[2]
    assert len(secret) > 40
    for path in f"{project.id}/{secret[:-1]}", f"{project.id}/%C3%A9", f"{other.id}/{secret}", f"none/{secret}":
        assert ask(path=f"/reconcile/{path}")[0] == 404
    Endpoint(project).disable()
    assert ask()[0] == 404
    Endpoint(project).enable()
    assert ask()[0] == 404
    assert ask(path=Endpoint(project).path)[0] == 200
    Endpoint(other).enable()
    assert ask(path=Endpoint(other).path, queries={})[0] == 409


def test_only_loopback_origins_and_hosts_are_served(ask):
    for origin in "http://127.0.0.1:3333", "http://localhost:3333":
        status, headers, _ = ask(headers={"Origin": origin})
        assert (status, headers["Access-Control-Allow-Origin"]) == (200, origin)
        assert ask(method="OPTIONS", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})[0] == 200
    for origin in "https://example.org", "http://localhost.example.org", "http://127.0.0.1.example.org:3333", "null":
        status, headers, _ = ask(headers={"Origin": origin})
        assert (status, headers["Access-Control-Allow-Origin"]) == (403, None)
        assert ask(method="OPTIONS", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})[0] == 400
    assert ask(headers={"Host": "example.org"})[0] == 400
    assert ask(callback="f")[0] == 400


def test_the_secret_stays_out_of_archives(ask, server, project):
    secret, file = Endpoint(project).path.rpartition("/")[2].encode(), io.BytesIO()
    project.export(file)
    with zipfile.ZipFile(file) as archive:
        assert not any(secret in archive.read(name) for name in archive.namelist())
    assert Endpoint(server.workspace.import_archive(file)).path is None


def test_the_page(visit, server, project):
    from playwright.sync_api import expect

    page = visit("lookup", project)
    page.get_by_label("Name", exact=True).fill("Peggy Voss")
    expect(page.get_by_role("link", name="Margaret Voss")).to_be_visible()
    expect(page.get_by_text("None of them")).to_be_visible()

    page.get_by_label("Names, one on each line").fill("Tarrow, E.\n\n=1+1")
    page.get_by_role("button", name="Look up").click()
    expect(page.get_by_text("1 of 2 names linked")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    answers = pd.read_csv(download.value.path(), keep_default_na=False)
    assert answers["display_name"].tolist() == ["Edmund Tarrow", ""]
    assert not answers["mention"][1].startswith("=")
    assert answers[["probability", "match"]].iloc[1].tolist() == ["", "none of them"]

    upload = {"name": "names.csv", "mimeType": "text/csv", "buffer": b"mention,first\nKell,Ada\nKell,Aron\nKell,Zed\n"}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("3 of 5 names linked")).to_be_visible()

    page.get_by_text("Let programs on this computer").click()
    expect(page.locator("code")).to_contain_text("/reconcile/")
    assert page.locator("code").inner_text() == server.url + Endpoint(project).path
    page.get_by_text("Let programs on this computer").click()
    expect(page.locator("code")).to_have_count(0)
    assert Endpoint(project).path is None
