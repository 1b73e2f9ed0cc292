"""model_fallback: when one model stays overloaded, go on with another."""

from dataclasses import replace
from typing import Any

from anthropic import APIStatusError
from anthropic.types import Message

from handrolled.wired import Wired


class Upgrade(Wired):
    def send(self, messages: list[Any], **options: Any) -> Message:
        other, client = self.settings.fallback_model, self.client
        if other and other != self.request["model"]:
            # Three attempts, however patient the client is otherwise.
            self.client = client.with_options(max_retries=2)
            try:
                return super().send(messages, **options)
            except APIStatusError as error:
                if error.status_code < 500 and error.status_code != 429:
                    raise
                self.request["model"] = other
                if not replace(self.settings, model=other).effort:
                    self.request.pop("output_config", None)
            finally:
                self.client = client
        return super().send(messages, **options)
