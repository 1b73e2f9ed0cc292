"""What a worker is told about a trial."""

import socket
from collections.abc import Iterator
from dataclasses import dataclass

from compare.record import Answer
from compare.wire import Json
from handrolled.loop import Result


@dataclass
class Job:
    options: Json
    prompts: list[str]
    settings: Json
    seconds: float
    folder: str
    workspace: str
    user_home: str
    port: int
    token: str
    env: dict[str, str]

    def each_prompt(self) -> Iterator[str]:
        """Tells the gateway as each later prompt begins: two prompts can have the same words."""
        for number, prompt in enumerate(self.prompts, 1):
            if number > 1:
                with socket.create_connection(("127.0.0.1", self.port)) as line:
                    notice = f"POST /prompt/{number} HTTP/1.0\r\nx-api-key: {self.token}\r\n\r\n"
                    line.sendall(notice.encode())
                    line.recv(1024)
            yield prompt


class Crash(Exception):
    """An agent's failure that needs no traceback: (reason, detail)."""


def answer_of(result: Result, turns: int | None) -> Answer:
    tokens = sum(vars(result.usage).values())
    return Answer(result.output, result.completed, result.reason, result.error, turns, tokens)
