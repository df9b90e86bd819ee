"""Checks requests against Discord's OpenAPI description, if DISCORD_OPENAPI names a copy of it.

The file is `specs/openapi.json` in the discord/discord-api-spec repository.
"""

import functools
import json
import os
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

BOOLEANS = {"1": True, "true": True, "0": False, "false": False}


def configured_spec():
    path = os.environ.get("DISCORD_OPENAPI")
    return _load(path) if path else None


@functools.cache
def _load(path):
    return Spec(json.loads(Path(path).read_text(encoding="utf-8")))


class Spec:
    def __init__(self, document):
        self._paths = document["paths"]
        self._root = Draft202012Validator({"components": document["components"]})
        schemas = document["components"]["schemas"]
        # discord.py sends some ids as integers and role permissions as a string. Discord takes both.
        schemas["SnowflakeType"]["type"] = ["string", "integer"]
        for name in ("CreateRoleRequest", "UpdateRoleRequestPartial"):
            schemas[name]["properties"]["permissions"]["type"] = ["integer", "string", "null"]
        # The docs make the username optional, and they outrank the description, which is a preview.
        schemas["BotAccountPatchRequest"].pop("required", None)
        # discord.py adds this to a forum post. It dates from before the nested form was the only one.
        self._paths["/channels/{channel_id}/threads"]["post"].setdefault("parameters", []).append(
            {"name": "use_nested_fields", "in": "query", "schema": {"type": "boolean"}}
        )
        # The union with the edit body would let any username through.
        execute = self._paths["/webhooks/{webhook_id}/{webhook_token}"]["post"]
        execute["requestBody"]["content"]["application/json"]["schema"] = {
            "$ref": "#/components/schemas/IncomingWebhookRequestPartial"
        }

    def problems(self, template, request):
        item = self._paths.get(template, {})
        operation = item.get(request.method.lower())
        if operation is None:
            yield f"there is no {request.method} {template}"
            return
        declared = item.get("parameters", []) + operation.get("parameters", [])
        for place, given in (("path", request.params), ("query", request.query)):
            schemas = {each["name"]: each["schema"] for each in declared if each["in"] == place}
            for name, value in given.items():
                if name in schemas:
                    yield from self._check(schemas[name], _typed(value, schemas[name]), name)
                else:
                    yield f"there is no {place} parameter {name}"
        # A multipart request's payload_json has the same form as a JSON body.
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        if body:
            yield from self._check(body["schema"], request.body, "body")
        elif request.body:
            yield "the route takes no body"

    def _check(self, schema, value, name):
        if error := best_match(self._root.evolve(schema=schema).iter_errors(value)):
            yield f"{name}{error.json_path[1:]}: {error.message[:300]}"


def _typed(value, schema):
    if schema.get("type") == "boolean":
        return BOOLEANS.get(value.lower(), value)
    if schema.get("type") == "integer" and str(value).isdecimal():
        return int(value)
    return value
