"""oversized_result: keep both ends of a huge result, and say what is gone."""

from typing import Any

from handrolled.loop import Execute

KEEP = 10_000  # Bytes from each end.
NOTICE = "\n[{:,} bytes are left out here. Use run_python to search them.]\n"


def wrap_execute(execute: Execute) -> Execute:
    def truncating(name: str, input: dict[str, Any]) -> tuple[str, bool]:
        content, is_error = execute(name, input)
        data = content.encode()
        if len(data) > 50_000:
            notice = NOTICE.format(len(data) - 2 * KEEP).encode()
            data = data[:KEEP] + notice + data[-KEEP:]
        return data.decode(errors="ignore"), is_error

    return truncating
