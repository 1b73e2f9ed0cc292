"""Read the run.json of an earlier release as today's format. The stored file is not changed."""

from compare.api.raw import Json

SIDES = {"handrolled": "loop", "sdk": "sdk"}
PACKAGES = {"handrolled": "agent-compare", "sdk": "claude-agent-sdk"}


def migrated(stored: Json) -> Json:
    return from_format_1(stored) if stored["format"] == 1 else stored


def from_format_1(stored: Json) -> Json:
    """Format 1 had only the loop's source, and kept what an agent is like in its options."""
    upgrades = stored["code"]["upgrades"]
    agents = []
    for agent in stored["agents"]:
        family, options = agent["family"], agent["options"]
        applied = options.get("upgrades", [])
        described = {
            "side": SIDES.get(family),
            "package": PACKAGES.get(family),
            "upgrades": list(upgrades) if "all" in applied else applied,
            "tool_map": options.get("tools", {}),
        }
        agents.append(agent | described)
    code = {"handrolled": {"main": stored["code"]["loop"], "upgrades": upgrades}}
    return stored | {"agents": agents, "code": code}
