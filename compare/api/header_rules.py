"""The fields that the API refuses because of a request's version, or a beta that it omits."""

from collections.abc import Iterator, Mapping

from compare.api.messages import Request
from compare.api.raw import Json

WITHOUT_TEMPERATURE = "2026-10-21"  # The first version of the API that has no such field.


def header_faults(body: Json, request: Request, headers: Mapping[str, str]) -> Iterator[str]:
    version, betas = headers.get("anthropic-version", ""), headers.get("anthropic-beta", "")
    if "temperature" in body and version >= WITHOUT_TEMPERATURE:
        yield "temperature: Extra inputs are not permitted"
    if request.options.compaction and "compact-" not in betas:
        yield "Compaction needs its beta in the `anthropic-beta` header."
    if request.options.resumes and "resumption-" not in betas:
        yield "`resumption` needs its beta in the `anthropic-beta` header."
