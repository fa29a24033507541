"""The configuration's errors, its schema and example, and `abibot init`."""

import json
import re

import jsonschema
import pytest
import yaml
from support.program import CONFIG, ROOT

SCHEMA = json.loads((ROOT / "config/abibot.schema.json").read_text())
OPERATOR_ONLY = "may be set only in the operator's configuration (`--config`)"


def load(text):
    """As an editor does, which keeps a date as text."""
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("gpus: [sm_90]\nfial_on: never", "2: unknown key `fial_on`; did you mean `fail_on`?"),
        ("libraries:\n  a:\n    header: [x]", "3: unknown key `header` in `libraries.a`; did you mean `headers`?"),
        ("stale:\n  when: daily", "2: unknown key `when` in `stale`; the keys are schedule"),
        ("fail_on: always", "1: `fail_on` must be `warning`, `incomplete`, `error` or `never`"),
        ("gpus:\n- sm_90\n- hopper", "3: `gpus` must be a GPU such as `sm_90`, not `hopper`"),
        ("waive:\n- {id: 4f1c9a20}", "2: `waive` needs an `id` and a `reason` in each entry"),
        ("waive:\n- until: 01/02/2027", "2: `waive.until` must be a date written as YYYY-MM-DD, not `01/02/2027`"),
        ("rules: {pin-replace: error}", "1: `rules.pin-replace` is no rule; did you mean `pin-replaced`?"),
        ("rules: {pin-replaced: loud}", "1: `rules.pin-replaced` must be `off`, `note`, `warning` or `error`"),
        ("targets:\n  a: {stage: run}", "2: `targets.a` needs a `dockerfile` beside `stage` or `args`"),
        ("targets:\n  a*: {dockerfile: x}", "2: `targets.a*` has a `dockerfile`, so it must be a name and not a glob"),
        ("targets:\n  a: {ignore: maybe}", "2: `targets.a.ignore` must be `true` or `false`, not `maybe`"),
        ("targets: [a]", "1: `targets` must be a mapping of `key: value`"),
        ("fail_on: error\nFail-On: never", "2: `Fail-On` is already set on line 1"),
        ("allow_hosts: [git.example]", f"1: `allow_hosts` {OPERATOR_ONLY}"),
        ("credentials: [{host: git.example, secret_env: HOME}]", f"1: `credentials` {OPERATOR_ONLY}"),
        (
            "sources: {python: [/srv/wheels]}",
            "1: `sources.python` must be an http or https URL: only the operator's configuration may name a path",
        ),
        (
            "libraries: {a: {headers: [../x]}}",
            "1: `libraries.a.headers` must be a relative path that stays within its repository, not `../x`",
        ),
    ],
)
def test_an_error_names_the_line_and_the_cause(abibot, repository, text, error):
    repository.commit({CONFIG: text + "\n"})
    result = abibot("pins", "--repo", repository.path)
    assert (result.status, result.out, result.err) == (2, "", f"abibot: {CONFIG}:{error}\n")


def test_layers_merge_key_by_key(abibot, repository):
    own = "\ufeffLibraries:\r\n  acme: {Refs: ACME_REF, wheels: [Acme_Core]} # ü\r\n"
    own += "targets: {app: {python: 3.10, cuda: 12.8}}\r\n"
    repository.commit({CONFIG: own, "context.yaml": "app: {acme_ref: v1, nixl_ref: v2, core_version: 3}\n"})
    operator = abibot.config(
        {"libraries": {"acme": {"wheel_refs": ["core_version"]}}, "targets": {"app": {"cuda": 13}}}
    )
    (target,) = abibot("pins", "--repo", repository.path, "--config", operator, "--format=json").json["targets"]
    assert (target["python"], target["cuda"]) == ("3.10", "13")
    assert {pin["name"]: pin["text"] for pin in target["pins"]} == {"acme": "v1", "acme-core": "3", "nixl": "v2"}


def fixed_mappings(schema, wrap=lambda value: value, path=()):
    """Each mapping with fixed keys: its path, those keys, and a function that puts a value there."""
    if "$ref" in schema:
        schema = SCHEMA["definitions"][schema["$ref"].split("/")[-1]]
    if "properties" in schema:
        yield path, set(schema["properties"]), wrap
    for key, inner in [*schema.get("properties", {}).items(), ("*", schema.get("additionalProperties"))]:
        if inner:
            yield from fixed_mappings(inner, lambda value, key=key: wrap({key: value}), (*path, key))
    if "items" in schema:
        yield from fixed_mappings(schema["items"], lambda value: wrap([value]), (*path, "*"))


def values_at(value, path):
    if not path:
        return [value]
    inner = [value[path[0]]] if path[0] != "*" else value.values() if isinstance(value, dict) else value
    return [found for item in inner for found in values_at(item, path[1:])]


def test_the_schema_the_example_and_the_program_know_the_same_keys(abibot, repository):
    repository.commit({})
    example = load((ROOT / "config/example.yaml").read_text())
    mappings = list(fixed_mappings(SCHEMA))
    assert len(mappings) == 9
    for path, keys, wrap in mappings:
        refusal = abibot("init", "--repo", repository.path, "--config", abibot.config(wrap({"?" * 30: 1}))).err
        assert set(refusal.strip().split("the keys are ")[1].split(", ")) == keys, path
        assert {key for value in values_at(example, path) for key in value} == keys, path


@pytest.mark.parametrize("name", ["example.yaml", "libraries.yaml"])
def test_the_shipped_files_are_valid(abibot, repository, name):
    repository.commit({})
    jsonschema.validate(load((ROOT / "config" / name).read_text()), SCHEMA)
    assert abibot("init", "--repo", repository.path, "--config", ROOT / "config" / name).status == 0


def test_the_schema_refuses_wrong_values():
    for wrong in ({"fail_on": "always"}, {"gpus": ["hopper"]}, {"waive": [{"id": "4f1c9a20"}]}, {"stale": {"at": 1}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, SCHEMA)


def test_init_drafts_a_file_that_holds_with_and_without_its_proposals(abibot, repository):
    repository.commit(
        {
            "context.yaml": "app:\n  cuda13.0: {runtime_image: 'host.example/app:1'}\n  pip_wheel: torch==2.9.1\n",
            "it's/requirements.txt": "nixl==1.0.1\n",
        }
    )
    draft = abibot("init", cwd=repository.path).out
    assert "#   app/cuda13.0: CUDA 13.0, torch\n" in draft
    before = abibot("pins", cwd=repository.path).out
    repository.commit({CONFIG: draft})
    assert abibot("pins", cwd=repository.path).out == before

    accepted = re.sub(r"^#(?=\w|  +[\w'-]\S*:( [\[{h].*)?$| +- )", "", draft, flags=re.MULTILINE)
    jsonschema.validate(load(accepted), SCHEMA)
    assert load(accepted)["images"] == {"host.example/app:1": {"ships": {"torch": "2.9.1"}}}
    repository.commit({CONFIG: accepted})
    (target,) = abibot("pins", "--format=json", cwd=repository.path).json["targets"]
    assert [pin["name"] for pin in target["pins"]] == ["torch", "nixl"]
