"""Belay as an installed agent of Harbor, which runs Terminal-Bench. See docs/eval-harbor.md."""

import asyncio
import json
import shlex
import shutil
from pathlib import Path
from typing import Annotated, override

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.options import Cli, InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.utils.env import is_sensitive_env_key
from pydantic import Field

PROGRAM = "/installed-agent/belay"
STATE = "/installed-agent/state"

# Harbor grades the container itself, and not changes that Belay would deliver. So the project is an empty folder.
PLACE = """This machine is a throwaway container, and it is what will be graded. You may change anything on it.
The project is only a scratch folder. Work in place, in {folder}: use absolute paths, and cd there in each command.
All that your commands start ends when you finish. To start a service that has to keep running after that, write its
command as one line to the pipe {state}/services: `echo 'cd /srv && ./server' > {state}/services`.
Its output goes to {state}/services.log.

"""

# Belay ends all that a task has started, but many graders talk to a service. This starts those from outside the task.
SERVICES = """
cd {state} && mkfifo services || exit
bash -c 'set -m; while IFS= read -r line; do (cd "$0" && exec bash -c "$line") < /dev/null & done' "$OLDPWD" \\
  <> services >> services.log 2>&1 &
"""

# Exit status 3 is a question or a request, and 4 a limit that was reached, which is a result like any other.
RUN = """
cd {state}/scratch || exit
{{
  {program} run {flags} -- {prompt}
  while status=$?; [ $status = 3 ]; do
    {program} send last 'Nobody is here to answer. Decide for yourself, and go on.' && {program} resume last
  done
}} > {log} 2>&1 < /dev/null
[ $status = 0 ] || [ $status = 4 ] || {{ tail -n 12 {log}; exit $status; }}
"""


class BelayOptions(InstalledAgentOptions):
    program: str | None = Field(None, description="Belay, built for the container's Linux. By default the one on PATH.")
    settings: str | None = Field(None, description="A config.yaml for Belay, as with providers or prices.")
    reasoning_effort: Annotated[str | None, Cli("--effort")] = Field(None, description="low, medium, high or max.")
    max_steps: Annotated[int | None, Cli("--max-steps")] = Field(None, gt=0, description="Replies of the model.")
    max_cost: Annotated[float | None, Cli("--max-cost")] = Field(None, gt=0, description="US dollars for each trial.")


class Belay(BaseInstalledAgent):
    """Runs one Belay task in the trial's container, which takes the place of Belay's own sandbox."""

    capabilities = AgentCapabilities(reasoning_effort=True)
    options_model = BelayOptions
    options: BelayOptions

    @staticmethod
    @override
    def name() -> str:
        return "belay"

    @override
    def get_version_command(self) -> str:
        return f"{PROGRAM} --version"

    @override
    def parse_version(self, stdout: str) -> str:
        return stdout.strip().removeprefix("belay version ")

    @override
    async def install(self, environment: BaseEnvironment) -> None:
        program = self.options.program or shutil.which("belay")
        if not program or not Path(program).is_file():
            raise RuntimeError("Put belay on PATH, or name a build for Linux with --agent-kwarg program=FILE")
        await self.ensure_system_dependencies(environment, ("bash", "ca_certificates"))
        await environment.upload_file(Path(program).resolve(), PROGRAM)
        await self.exec_as_root(environment, f"chmod 755 {PROGRAM} && {PROGRAM} --version")

    @override
    async def configure(self, environment: BaseEnvironment) -> None:
        await self.exec_as_root(environment, f"mkdir -p {STATE}/scratch && chmod 777 {STATE} {STATE}/scratch")
        await self.exec_as_agent(environment, SERVICES.format(state=STATE))
        if self.options.settings:
            await self._upload_agent_owned_file(environment, Path(self.options.settings), f"{STATE}/config.yaml")

    @override
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        if not self.model_name:
            raise ValueError("Name a model with --model PROVIDER/NAME")
        folder, *variables = (await self.exec_as_agent(environment, "pwd; bash -c 'compgen -e'")).stdout.splitlines()
        flags = ["--model", self.model_name, "--sandbox", "none", "--allow", "host:*", "--allow", "research"]
        for name in variables:  # commands get the image's variables, and no key
            if not (is_sensitive_env_key(name) or name.startswith("BELAY_") or name in {"PWD", "OLDPWD", "SHLVL", "_"}):
                flags += ["--env", name]
        script = RUN.format(
            state=STATE,
            program=PROGRAM,
            flags=f"{shlex.join(flags)} {self.build_cli_flags()}",
            prompt=shlex.quote(PLACE.format(folder=folder, state=STATE) + self.render_instruction(instruction)),
            log=self.environment_logs_dir / "belay.txt",
        )
        provider = self.model_name.partition("/")[0].upper()
        env = {name: value for name in (f"{provider}_API_KEY", f"{provider}_BASE_URL") if (value := self._get_env(name))}
        try:
            await self.exec_as_agent(environment, script, env=env | {"BELAY_HOME": STATE})
        except asyncio.CancelledError:  # Harbor's time limit ends only its own end of the command
            await environment.exec(f"{PROGRAM} cancel last", env={"BELAY_HOME": STATE}, timeout_sec=60)
            raise
        finally:
            await self._conclude(environment, context)

    async def _conclude(self, environment: BaseEnvironment, context: AgentContext) -> None:
        """Keep the task's journal, and report what it has used."""
        journal = self.environment_logs_dir / "belay.jsonl"
        shown = await environment.exec(
            f"{{ {PROGRAM} log last --json > {journal}; {PROGRAM} show last --json; }} 2> /dev/null",
            env={"BELAY_HOME": STATE},
            timeout_sec=60,
        )
        if shown.return_code != 0 or not shown.stdout:  # no task was made
            return
        task = json.loads(shown.stdout)
        usage = task["usage"]
        context.n_input_tokens, context.n_cache_tokens = usage["input_tokens"], usage["cached_input_tokens"]
        context.n_output_tokens, context.cost_usd = usage["output_tokens"], usage["cost_usd"]
        context.metadata = {key: task[key] for key in ("state", "reason", "steps")}
