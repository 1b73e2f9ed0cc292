"""session_resume: go on with a session that the SDK has kept on disk."""

from claude_agent_sdk import ClaudeAgentOptions, get_session_info

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        if self.settings.session:
            session = str(self.settings.session)
            if get_session_info(session, str(self.workspace.root)):
                options.resume = session
            else:
                options.session_id = session
