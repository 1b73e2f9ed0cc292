"""session_resume: go on with a session that the SDK has kept on disk."""

from claude_agent_sdk import ClaudeAgentOptions, get_session_info

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    if settings.session:
        session = str(settings.session)
        if get_session_info(session, str(options.cwd)):
            options.resume = session
        else:
            options.session_id = session
