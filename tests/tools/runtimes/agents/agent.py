"""What the runtimes have in common."""

from selfimprove.client.install.files import File
from selfimprove.client.install.settings import JSON5, Settings

WAIT_FOR_SUBAGENT = "until test -e finished; do sleep 1; done; sleep 3"


class Agent:
    """How to fetch a runtime, point it at the scripted model and run one session of it.

    Each gives its `name`, our `runtime` name, `program`, `package` and `needs_node`; `accepts`,
    `configure` and `session`; and `shell`, `write` and `mcp`, which make the model's calls.
    """

    skill_listing = "selfimprove/SKILL.md"  # how a request shows that our skill is there
    instructions = "AGENTS.md"  # the file that it loads from a repo
    sends_back = True  # whether a hook can make a turn that has edited a file go on
    delegate = None  # makes the call that starts a subagent, where the trial can

    @property
    def executable(self):
        """Its path in `node_modules`."""
        return f".bin/{self.program}"

    def environment(self, model_url):
        return {}

    def change_settings(self, trial, place, values):
        """Stop what runs, and merge these values into the `settings` file in the home folder."""
        trial.background.close()
        file = File.read(trial.machine.home / self.settings, made=set())
        Settings(file, JSON5).merge(place, values)
        file.path.write_text(file.text)

    def finish_install(self, trial):
        self.restart(trial)

    def withdraw_permissions(self, trial):
        """Take back what `configure` allowed beyond the runtime's defaults."""

    def finish_session(self, trial):
        """A session is over when its process is."""

    def restart(self, trial):
        """Each session is a new process."""
