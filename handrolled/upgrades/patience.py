"""overload, rate_limit, stalled_request (one setting): retry ten times."""

from handrolled.loop import Loop


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        # The same as Anthropic(max_retries=10). It backs off by itself.
        self.client = self.client.with_options(max_retries=10)
        super().start(prompt)
