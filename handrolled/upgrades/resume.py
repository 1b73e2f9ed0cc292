"""session_resume: keep the history on disk, for the next process."""

import json
from pathlib import Path

from handrolled.loop import Result
from handrolled.upgrades import memory
from handrolled.wired import Wired


class Upgrade(memory.Upgrade, Wired):
    def run(self, prompt: str) -> Result:
        if not self.settings.session:
            return super().run(prompt)
        file = Path.home() / ".handrolled" / f"{self.settings.session}.json"
        file.parent.mkdir(mode=0o700, exist_ok=True)
        if file.exists():
            self.messages = json.loads(file.read_text())
        try:
            return super().run(prompt)
        finally:
            # Renamed into place, so that a crash cannot leave half a file.
            text = json.dumps(self.messages, default=lambda b: b.to_dict())
            file.with_suffix(".new").write_text(text)
            file.with_suffix(".new").replace(file)
