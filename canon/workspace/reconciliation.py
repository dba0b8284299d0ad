"""The Reconciliation Service API 0.2 for a project's table or list: JSON values in, JSON values out."""

import json
import re
from html import escape
from importlib.metadata import version
from typing import Any

from canon.arrays import Ints
from canon.errors import InputError
from canon.review.link.linker import SURE
from canon.review.link.queries import Query
from canon.workspace.explore import Explorer
from canon.workspace.linking import LIST_SERVICE, describe, linker_of
from canon.workspace.project import Project

MOST_QUERIES = 1_000
MOST_CANDIDATES = 100
MOST_VALUES = 100
"""The most properties in a query, and values in a property."""
MOST_CELLS = 1_000_000
USUAL_CANDIDATES = 5
SUGGESTIONS = 20
CONTEXT = "context"
_TYPE_NAMES = {"PER": "Person", "ORG": "Organisation", "LOC": "Place", "": "Entity"}
_ROW_PROPERTIES = ("display_name", "mention_count")

Json = dict[str, Any]


class TooLargeError(InputError):
    """A request is past one of the limits."""


def manifest(project: Project, app_url: str, path: str, *, in_list: bool = False) -> Json:
    """What the service offers. It needs no table, so a client can add the service before the first run."""
    url = app_url + path + f"/{LIST_SERVICE}" * in_list
    result = None if in_list else project.result()
    types = linker_of(project, in_list=in_list).types if result or in_list else [""]
    state = " (list)" if in_list else " (unfinished table)" * bool(result and not result.info["finished"])
    preview = f"{url}/preview?id={{{{id}}}}"
    return {
        "versions": ["0.2"],
        "name": f"Canon: {project.name}{state}",
        "serviceVersion": version("canon-entities"),
        "identifierSpace": f"urn:canon:{project.id}:" + f"{LIST_SERVICE}:" * in_list,
        "schemaSpace": "https://schema.org/Thing",
        "defaultTypes": [_type(name) for name in types],
        "batchSize": MOST_QUERIES,
        "view": {"url": preview if in_list else f"{app_url}/inspect?project={project.id}&entity={{{{id}}}}"},
        "preview": {"url": preview, "width": 400, "height": 110},
        "suggest": {
            kind: {"service_url": url, "service_path": f"/suggest/{kind}"} for kind in ("entity", "property", "type")
        },
        "extend": {"propose_properties": {"service_url": url, "service_path": "/properties"}},
    }


def _type(name: str) -> Json:
    return {"id": name or "entity", "name": _TYPE_NAMES.get(name, name)}


def _property(column: str) -> Json:
    return {"id": column, "name": column}


def _parsed(text: str, field: str) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"“{field}” is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise InputError(f"“{field}” must be a JSON object.")
    return value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Service:
    """Answers from the project's table as it is now, with all decisions, or from its list."""

    def __init__(self, project: Project, *, in_list: bool = False) -> None:
        self._linker = linker_of(project, in_list=in_list)
        self._table, self._columns = self._linker.catalogue.table, self._linker.catalogue.columns

    def reconcile(self, queries: str) -> Json:
        """A result batch for a query batch. A score is a probability in percent; the rest of 100 is "none of them".

        A query that cannot be answered gets an empty result and an `error`, and the others are answered.
        """
        batch = _parsed(queries, "queries")
        if len(batch) > MOST_QUERIES:
            raise TooLargeError(f"The batch has {len(batch):,} queries, and the limit is {MOST_QUERIES:,}. Split it.")
        asked = {}
        results: Json = {}
        for key, query in batch.items():
            try:
                asked[key] = self._query(key, query)
            except InputError as error:
                results[key] = {"result": [], "error": str(error)}
        most = max((limit for _, limit in asked.values()), default=1)
        answers = self._linker.answers([query for query, _ in asked.values()], limit=most)
        for (key, (query, limit)), own in zip(asked.items(), answers, strict=True):
            found = [(answer.entity, answer.probability) for answer in own if answer.entity][:limit]
            if not own[0].entity and query.name.strip() in self._linker:
                found = [(query.name.strip(), 1.0)]
            rows = [{**self._entity(id_), "score": round(100 * p, 2), "match": p >= SURE} for id_, p in found]
            results[key] = {"result": rows}
        return {key: results[key] for key in batch}

    def _query(self, key: str, query: Any) -> tuple[Query, int]:
        where = f"Query “{key[:40]}”"
        if not isinstance(query, dict) or not ("query" in query or query.get("properties")):
            raise InputError(f"{where} must be an object with a “query” or “properties”.")
        name, limit = query.get("query", ""), query.get("limit", USUAL_CANDIDATES)
        types, properties = _listed(query.get("type") or []), query.get("properties") or []
        if not isinstance(name, str) or not all(isinstance(type_, str) for type_ in types):
            raise InputError(f"{where}: “query” and “type” must be text.")
        if not isinstance(limit, int | float) or not limit >= 1:
            raise InputError(f"{where}: “limit” must be a positive number.")
        if not isinstance(properties, list) or len(properties) > MOST_VALUES:
            raise InputError(f"{where}: “properties” must be a list of at most {MOST_VALUES}.")
        cells, context = [], ""
        for given in properties:
            if not (isinstance(given, dict) and isinstance(pid := given.get("pid"), str) and "v" in given):
                raise InputError(f"{where}: each property needs a “pid” and a “v”.")
            if len(values := _listed(given["v"])) > MOST_VALUES:
                raise InputError(f"{where}: a property can have at most {MOST_VALUES} values.")
            texts = tuple(
                str(v.get("name") or v.get("id", "") if isinstance(v, dict) else v) for v in values if v is not None
            )
            if column := self._linker.narrowing([pid]).get(pid):
                cells.append((column, texts))
            elif pid == CONTEXT:
                context = " ".join([context, *texts])
            elif pid not in _ROW_PROPERTIES:
                cells.append((pid, texts))
        if re.search("[\ud800-\udfff]", "".join([name, context, *types, *(v for c, own in cells for v in (c, *own))])):
            raise InputError(f"{where} holds half of a character.")
        asked = Query(name, tuple(cells), tuple(types), context)
        if problems := self._linker.problems(asked):
            raise InputError(problems)
        return asked, int(min(limit, MOST_CANDIDATES))

    def _entity(self, entity: str, type_field: str = "type") -> Json:
        row = self._linker.row(entity)
        return {
            "id": entity,
            "name": row["display_name"] or entity,
            "description": describe(row),
            type_field: [_type(self._linker.type_of(entity))],
        }

    def suggest(self, kind: str, prefix: str, cursor: int = 0) -> Json:
        """Entities, properties or types, for a search box."""
        if kind == "entity":
            places = self._find(prefix)[: cursor + SUGGESTIONS]
            by_id = [prefix] * (prefix in self._linker)
            entities = list(dict.fromkeys([*by_id, *self._table["entity"].iloc[places]]))[cursor : cursor + SUGGESTIONS]
            return {"result": [self._entity(entity, "notable") for entity in entities]}
        columns = dict.fromkeys([*self._columns, CONTEXT])
        options = map(_type, self._linker.types) if kind == "type" else map(_property, columns)
        wanted = prefix.strip().casefold()
        return {
            "result": [o for o in options if wanted in o["id"].casefold() or wanted in o["name"].casefold()][cursor:]
        }

    def _find(self, text: str) -> Ints:
        """The places of the rows that have these words."""
        if result := self._linker.result:
            return Explorer.of(result).find(text)
        names = self._linker.catalogue.names
        for word in text.split():
            names = names[names["spelling"].str.contains(word, case=False, regex=False)]
        return names["row"].unique()

    def properties(self, type_: str, limit: int | None = None) -> Json:
        """The columns that `extend` can fetch."""
        columns = [*self._columns, *(own for own in _ROW_PROPERTIES if own in self._table)][:limit]
        return {"type": type_, "properties": list(map(_property, columns))} | ({"limit": limit} if limit else {})

    def extend(self, query: str) -> Json:
        """The cells of some rows. A row or a column that the table lacks has no values."""
        asked = _parsed(query, "extend")
        ids, properties = asked.get("ids"), asked.get("properties")
        if not (isinstance(ids, list) and all(isinstance(id_, str) for id_ in ids)):
            raise InputError("“extend” needs “ids”, a list of texts.")
        if not isinstance(properties, list) or not all(
            isinstance(p, dict) and isinstance(p.get("id"), str) for p in properties
        ):
            raise InputError("“extend” needs “properties”, a list of objects that each have an “id”.")
        if len(ids) * len(properties) > MOST_CELLS:
            raise TooLargeError(f"The request is for more than {MOST_CELLS:,} cells. Split it.")
        columns = [given["id"] for given in properties]
        rows = {id_: self._linker.row(id_) for id_ in ids if id_ in self._linker}

        def values(cell: str | int) -> list[Json]:
            return [] if cell == "" else [{"str": cell} if isinstance(cell, str) else {"int": cell}]

        cells = {id_: {column: values(rows.get(id_, {}).get(column, "")) for column in columns} for id_ in ids}
        return {"meta": list(map(_property, columns)), "rows": cells}

    def preview(self, entity: str) -> str:
        """A small HTML page about a row."""
        gone = {"name": "No such row", "description": "It may have been merged into another."}
        row = self._entity(entity) if entity in self._linker else gone
        name, description = escape(row["name"]), escape(row["description"])
        return (
            f'<!doctype html><meta charset="utf-8"><title>{name}</title>'
            f'<body style="margin:8px;font:13px/1.5 sans-serif"><b>{name}</b><br>{description}</body>'
        )
