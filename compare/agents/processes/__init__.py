"""The processes of a trial: a warm worker forks a supervisor, which starts the agent."""
