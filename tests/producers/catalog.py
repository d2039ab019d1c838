"""Writes action catalogs, and the OpenAPI document of an application that serves them."""

import re


def entry(name, route, agent_safe=True, category="workflow", **more):
    method, path = route.split()
    described = {"sName": name, "sCategory": category, "sMethod": method, "sPath": path}
    return {**described, "bAgentSafe": agent_safe, "sDescription": name.replace("-", " ").capitalize() + ".", **more}


def catalog(*more):
    entries = [
        entry("list-notes", "GET /api/notes/{sContainerId}", saQueryFields=["sSince"]),
        entry("add-note", "POST /api/notes/{sContainerId}"),
        entry("delete-note", "DELETE /api/notes/{sContainerId}/{sNote}", False),
        entry("read-file", "GET /api/files/{sContainerId}/{sFile:path}", category="files"),
        entry("publish-site", "POST /api/site/{sContainerId}/publish", False, "sync"),
        entry("run-checks", "WS runChecks", category="execution"),
    ]
    return {"sSchemaVersion": "1.0", "listActions": [*entries, *more]}


def openapi(document, *more_routes):
    routes = [f"{item['sMethod']} {item['sPath']}" for item in document["listActions"] if item["sMethod"] != "WS"]
    paths = {}
    for method, path in map(str.split, (*routes, *more_routes)):
        paths.setdefault(re.sub(r":\w+\}", "}", path), {})[method.lower()] = {}
    return {"openapi": "3.1.0", "paths": paths}
