"""GitHub's published API description and webhook examples, from the npm packages of tests/e2e/package.json."""

import json
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema

from support.tools import cannot_run


@cache
def published(name: str) -> Any:
    path = Path(os.environ.get("ABIBOT_NODE_MODULES", "node_modules"), "@octokit", name)
    if not path.is_file():
        cannot_run(f"{path} is missing; ./dev installs it and sets ABIBOT_NODE_MODULES")
    return json.loads(path.read_bytes())


def webhook_examples() -> dict[str, list[Any]]:
    return {event["name"]: event["examples"] for event in published("webhooks-examples/api.github.com/index.json")}


def description() -> Any:
    return published("openapi/generated/api.github.com.json")


def follow(node: Any) -> Any:
    while "$ref" in node:
        _, section, kind, name = node["$ref"].split("/")
        node = description()[section][kind][name]
    return node


def strict_schema(node: Any, partial: bool = False, depth: int = 0) -> Any:
    """JSON Schema for an OpenAPI schema, in which an unknown field is an error. A `partial` value may lack fields."""
    if depth > 6:
        return {}
    schema = dict(follow(node))
    if "properties" in schema:
        schema["properties"] = {k: strict_schema(v, partial, depth + 1) for k, v in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    if isinstance(schema.get("additionalProperties"), dict):
        schema["additionalProperties"] = strict_schema(schema["additionalProperties"], partial, depth + 1)
    if "items" in schema:
        schema["items"] = strict_schema(schema["items"], partial, depth + 1)
    choices = [choice for key in ("oneOf", "anyOf", "allOf") for choice in schema.pop(key, [])]
    if choices and "properties" not in schema:
        schema["anyOf"] = [strict_schema(choice, partial, depth + 1) for choice in choices]
    if partial:
        schema.pop("required", None)
    return {"anyOf": [schema, {"type": "null"}]} if schema.get("nullable") else schema


def faults(value: Any, schema: Any) -> list[str]:
    errors = jsonschema.Draft4Validator(schema).iter_errors(value)
    return [f"{'.'.join(map(str, error.absolute_path))}: {error.message[:300]}" for error in errors]


@cache
def routes() -> list[tuple[re.Pattern[str], str]]:
    """Paths with fewer parameters come first, as `issues/comments/{id}` must before `issues/{number}/{x}`."""
    templates = sorted(description()["paths"], key=lambda template: template.count("{"))
    with_slashes = re.compile(r"\{path\}|(?<=/refs/)\{ref\}|\{branch\}$")
    patterns = [re.sub(r"\{[^}]+\}", "([^/]+)", with_slashes.sub("(.+)", template)) for template in templates]
    return [(re.compile(pattern), template) for pattern, template in zip(patterns, templates, strict=True)]


@cache
def body_schema(method: str, template: str, status: int | None) -> Any:
    """Of the request, or of the response with that status. None if the description gives it no body."""
    operation = description()["paths"][template][method.lower()]
    part = operation.get("requestBody", {}) if status is None else operation["responses"][str(status)]
    content = follow(part).get("content", {}).get("application/json")
    return content and strict_schema(content["schema"], partial=status is not None)


class Operation:
    """The entry of the description that a request is for. Raises LookupError if there is none."""

    def __init__(self, method: str, path: str) -> None:
        for pattern, template in routes():
            if (match := pattern.fullmatch(path)) and method.lower() in description()["paths"][template]:
                self.method, self.template = method, template
                self.entry = description()["paths"][template][method.lower()]
                self.id: str = self.entry["operationId"]
                self.arguments = dict(zip(re.findall(r"\{([^}]+)\}", template), match.groups(), strict=True))
                return
        raise LookupError(f"GitHub has no {method} {path}")

    def request_faults(self, query: dict[str, str], body: Any) -> list[str]:
        parameters = {item["name"]: follow(item["schema"]) for item in map(follow, self.entry.get("parameters", []))}
        found = [f"no parameter {name}" for name in query if name not in parameters]
        for name, text in (self.arguments | query).items():
            schema = parameters.get(name, {})
            found += faults(int(text) if schema.get("type") == "integer" and text.isdigit() else text, schema)
        schema = body_schema(self.method, self.template, None)
        if body is not None:
            found += faults(body, schema) if schema else ["it takes no body"]
        elif self.entry.get("requestBody", {}).get("required"):
            found.append("it needs a body")
        return found

    def response_faults(self, status: int, body: Any) -> list[str]:
        """Keeps the stand-in from making up a field for abibot to rely on."""
        schema = body_schema(self.method, self.template, status)
        return faults(body, schema) if schema else []
