"""Holds the queries and the fixtures to what GitHub publishes. scripts/check-github runs it."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import graphql

FIXTURES = Path("tests/fixtures/github")
QUERIES = Path("src/github/queries.graphql")
NEWER_QUERIES = Path("src/github/newer.graphql")
VARIABLES = {"owner": "acme", "name": "api", "number": 7, "size": 100}
# A check has no `__typename` in the answer, so one of its fields has to tell.
TYPE_WITH_FIELD = {"conclusion": "CheckRun", "context": "StatusContext"}
JSON_TYPES: dict[type, set[str]] = {
    type(None): {"null"},
    bool: {"boolean"},
    int: {"integer", "number"},
    str: {"string"},
    list: {"array"},
    dict: {"object"},
}


def graphql_schema(package: Path) -> graphql.GraphQLSchema:
    introspection = json.loads((package / "schema.json").read_text())
    return graphql.build_client_schema(
        introspection.get("data", introspection), assume_valid=True
    )


def query_faults(path: Path, schema: graphql.GraphQLSchema) -> Iterator[str]:
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    for error in graphql.validate(schema, graphql.parse(path.read_text()), rules):
        yield f"{path}: {error.message}"


def field_by_alias(parent: dict[str, Any], info: Any, **_: Any) -> Any:
    return parent[str(info.path.key)]


def type_of(node: dict[str, Any], *_: Any) -> str:
    told = (name for field, name in TYPE_WITH_FIELD.items() if field in node)
    return str(node.get("__typename") or next(told, "Organization"))


def answer_faults(path: Path, schema: graphql.GraphQLSchema) -> Iterator[str]:
    """An answer has the right shape if the query, run over it, gives it back unchanged."""
    data = json.loads(path.read_text())["data"]
    result = graphql.execute_sync(
        schema,
        graphql.parse(QUERIES.read_text()),
        root_value=data,
        operation_name=path.stem,
        variable_values=VARIABLES,
        field_resolver=field_by_alias,
        type_resolver=type_of,
    )
    for error in result.errors or []:
        yield f"{path}: {error.path}: {error.message}"
    if result.data != data:
        yield f"{path}: it is not what the query would return"


def alternatives(schema: Any, named: dict[str, Any]) -> Iterator[Any]:
    if "$ref" in schema:
        yield from alternatives(named[schema["$ref"].rsplit("/", 1)[1]], named)
        return
    yield schema
    for part in (
        schema.get("allOf", []) + schema.get("anyOf", []) + schema.get("oneOf", [])
    ):
        yield from alternatives(part, named)


def admits(schema: Any, value: Any) -> bool:
    if value is None and schema.get("nullable"):
        return True
    stated = schema.get("type", [])
    types = {stated} if isinstance(stated, str) else set(stated)
    return bool(types & JSON_TYPES[type(value)]) and value in schema.get(
        "enum", [value]
    )


def body_faults(
    where: str, value: Any, schemas: list[Any], named: dict[str, Any]
) -> Iterator[str]:
    """A body may leave fields out, but each that it has must be GitHub's, with a value of its kind."""
    fitting = [
        one
        for schema in schemas
        for one in alternatives(schema, named)
        if admits(one, value)
    ]
    if not fitting:
        yield f"{where}: GitHub sends no such field or value"
    elif isinstance(value, dict):
        for name, field in value.items():
            inner = [
                one["properties"][name]
                for one in fitting
                if name in one.get("properties", {})
            ]
            yield from body_faults(f"{where} {name}", field, inner, named)
    elif isinstance(value, list):
        for item in value:
            yield from body_faults(
                where, item, [one["items"] for one in fitting], named
            )


def faults(packages: Path) -> Iterator[str]:
    latest = graphql_schema(packages / "latest-schema")
    yield from query_faults(QUERIES, latest)
    yield from query_faults(NEWER_QUERIES, latest)
    yield from query_faults(QUERIES, graphql_schema(packages / "older-schema"))
    for path in sorted((FIXTURES / "graphql").iterdir()):
        yield from answer_faults(path, latest)

    webhooks = json.loads(
        (packages / "webhooks/generated/api.github.com.json").read_text()
    )
    named = webhooks["components"]["schemas"]
    for path in sorted((FIXTURES / "webhooks").iterdir()):
        schema = named["webhook-" + path.stem.replace("_", "-").replace(".", "-")]
        yield from body_faults(
            f"{path}:", json.loads(path.read_text()), [schema], named
        )


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
