"""truncated_answer, truncated_call, paused_turn (one setting): resume a turn.

It is a beta, and stands in for `continuation`, `cut_call` and `pause`. The
client asks for the rest of a cut or paused turn, and returns it as one reply.
"""

from anthropic import BetaAutoResumeMiddleware

from handrolled.loop import Loop

RESUME = BetaAutoResumeMiddleware(max_resumes=3)


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        if RESUME not in self.client.middleware:
            self.client = self.client.with_middleware(RESUME)
        self.request.setdefault("betas", [])  # It acts on `client.beta` only.
        super().start(prompt)
