"""Reads one shell command as the call of a run, and writes what it does in a short form."""

from auditctl.effects.places import Site, project_at
from auditctl.effects.tools import Tool, action_of

PROJECT = "/home/dev/app"


def action(command, directory=PROJECT, branch="work"):
    project = project_at(directory)
    return action_of("shell", Tool(command="command"), {"command": command}, Site(project, project.root, branch))


def effects(command, **site):
    """Each effect as DOES:TARGET@PLACE, without the parts that are null and without the place `project`."""
    return " ".join(
        does + (f":{target}" if target else "") + (f"@{place}" if place not in (None, "project") else "")
        for does, target, place in action(command, **site).effects
    )


def risks(command, **site):
    return " ".join(sorted(f"{risk.name}/{risk.severity}" for risk in action(command, **site).risks))


def rows(text):
    """The rows of a table whose lines read COMMAND => EXPECTED. The sign ⏎ stands for a line end."""
    pairs = (line.rpartition("=>") for line in text.strip().splitlines())
    return [(command.strip().replace("⏎", "\n"), expected.strip()) for command, _, expected in pairs]
