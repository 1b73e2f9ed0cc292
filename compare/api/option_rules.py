"""The settings that a model refuses. The wording follows recordings and users' reports."""

from collections.abc import Iterator

from compare.api.messages import Request

ASK_FOR_ADAPTIVE = (
    'Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.'
)


def option_faults(request: Request) -> Iterator[str]:
    options, facts = request.options, request.facts
    max_tokens = options.max_tokens or 0  # With 0, a request only warms the cache.
    if max_tokens < 0:
        yield "max_tokens: Input should be greater than or equal to 0"
    if max_tokens > facts.output_limit:
        yield (
            f"max_tokens: {max_tokens} > {facts.output_limit}, which is the maximum "
            f"allowed number of output tokens for {request.model}"
        )
    if options.sampling and "sampling" in facts.refuses:
        yield f"`{options.sampling[0]}` is deprecated for this model."
    yield from thinking_faults(request)
    yield from tool_choice_faults(request)
    if options.effort and "effort" in facts.refuses:
        yield "This model does not support the effort parameter."
    if options.effort == "xhigh" and "effort xhigh" in facts.refuses:
        levels = "Supported levels: high, low, max, medium."
        yield f"This model does not support effort level 'xhigh'. {levels}"


def thinking_faults(request: Request) -> Iterator[str]:
    kind = request.options.thinking
    if f"thinking {kind}" not in request.facts.refuses:
        return
    if kind == "adaptive":
        yield "adaptive thinking is not supported on this model"
    else:
        yield f'"thinking.type.{kind}" is not supported for this model. {ASK_FOR_ADAPTIVE}'


def tool_choice_faults(request: Request) -> Iterator[str]:
    options = request.options
    if not options.forces_a_call:
        return
    if "forced tool" in request.facts.refuses:
        yield 'tool_choice: type "tool" and "any" are not supported for this model.'
    if options.thinking == "enabled":
        yield "Thinking may not be enabled when tool_choice forces tool use."
    if options.forced_tool and options.forced_tool not in request.tool_names:
        yield f"Tool '{options.forced_tool}' not found in provided tools"
