"""Offer the model a tool that the API runs itself, so that a turn can be paused."""

from handrolled.loop import Loop

SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}


class Upgrade(Loop):
    def send(self, messages, **options):
        options["tools"] = [*(self.request | options)["tools"], SEARCH]
        return super().send(messages, **options)
