"""Prints the packages that the named integrations need, which Home Assistant would otherwise fetch as it starts."""

import json
import sys
from pathlib import Path

import homeassistant

COMPONENTS = Path(homeassistant.__file__).parent / "components"

waiting, seen, packages = sys.argv[1:], set(), set()
while waiting:
    name = waiting.pop()
    if name in seen:
        continue
    seen.add(name)
    manifest = json.loads((COMPONENTS / name / "manifest.json").read_text())
    packages.update(manifest.get("requirements", []))
    waiting += manifest.get("dependencies", [])
print("\n".join(sorted(packages)))
