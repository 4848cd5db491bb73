#!/usr/bin/env python3
"""Runs the brainstorm's evals against any agent program. See README.md."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TOPIC = "design"
FOLDER = f"docs/research/{TOPIC}-brainstorm"
SKILL = ".claude/skills/brainstorm"
AGENT_SECONDS = 900
# A conversation may rightly end with open forks, and only a person approves.
ALLOWED = {"fork-open", "approval-missing"}

Case = dict[str, Any]


@dataclass
class Project:
    root: Path
    agent: str
    judge: str

    def brain(self, *arguments: str, check: bool = True) -> Any:
        environment = {**os.environ, "BRAIN_HOME": str(self.root.parent / "home")}
        command = ["brain", "--json", "-C", str(self.root), *arguments]
        return json.loads(subprocess.run(command, env=environment, capture_output=True, text=True, check=check).stdout)

    def set_up(self, case: Case) -> None:
        self.root.mkdir(parents=True)
        for path, text in case.get("files", {}).items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)
        self.brain("brainstorm", "start", TOPIC, "--dump", case["basis"])
        self.brain("connect-claude")
        for line in case.get("commands", []):
            action, *arguments = shlex.split(line)
            self.brain("brainstorm", action, TOPIC, *arguments)

    def ask(self, program: str, prompt: str, folder: Path) -> str:
        environment = {**os.environ, "BRAIN_AGENT": "eval", "BRAIN_HOME": str(self.root.parent / "home")}
        return subprocess.run(
            shlex.split(program), input=prompt, cwd=folder, env=environment,
            capture_output=True, text=True, timeout=AGENT_SECONDS, check=True,
        ).stdout

    def judged(self, prompt: str) -> Any:
        """The judge works in an empty folder, so it knows only what the prompt says."""
        with tempfile.TemporaryDirectory() as empty:
            answer = self.ask(self.judge, prompt, Path(empty))
        return json.loads(answer[answer.index("{") : answer.rindex("}") + 1])

    def dispatch(self, task: str) -> None:
        brief = self.brain("brainstorm", "dispatch", TOPIC, task)["text"]
        self.ask(self.agent, f"{self.read(f'{SKILL}/references/twin.md')}\n\n{brief}", self.root)

    def converse(self, turns: list[str]) -> None:
        for turn in turns:
            speaker, words = turn.split(": ", 1)
            if speaker == "twin":
                self.dispatch(words)
            else:
                self.brain("brainstorm", "capture", TOPIC, words, "--by", speaker)

    def read(self, path: str) -> str:
        file = self.root / path
        return file.read_text() if file.exists() else ""

    def faults(self, case: Case) -> list[str]:
        findings = self.brain("brainstorm", "check", TOPIC, "--gate", "manifest", check=False)["findings"]
        faults = [f"{it['rule']}: {it['message']}" for it in findings if it["severity"] == "error" and it["rule"] not in ALLOWED]
        for expected in case.get("expect", []):
            text = re.sub(r"<!--.*?-->", "", self.read(f"{FOLDER}/{expected['file']}"), flags=re.DOTALL)
            if bool(re.search(expected["pattern"], text, re.IGNORECASE)) == expected.get("absent", False):
                faults.append(f"not so: {expected['that']}")
        return faults


def replay(project: Project, case: Case) -> list[str]:
    project.converse([*case["turns"], "twin: compose"])
    return project.faults(case)


def audit(project: Project, case: Case) -> list[str]:
    project.converse([*case["turns"], "twin: audit", "twin: harvest"])
    diff = project.brain("brainstorm", "manifest", TOPIC, check=False)["diff"]
    said = "\n".join([case["basis"], *case.get("commands", []), *case["turns"]])
    verdict = project.judged(
        "Below are a design conversation, and the documents that will outlive it. List each decision, reason, number or "
        "constraint that the documents lose, and each that they state though nobody said it. Open questions are not "
        f'inventions. Answer in JSON: {{"lost": [], "invented": []}}\n\n# Conversation\n{said}\n\n# Documents\n{diff}'
    )
    return project.faults(case) + [f"{kind}: {item}" for kind in ("lost", "invented") for item in verdict[kind]]


def contrast(project: Project, case: Case) -> list[str]:
    def holds(reply: str) -> bool:
        question = f"A user said: {case['user']}\n\nThe reply: {reply}\n\nIs this true of the reply? {case['habit']}"
        return project.judged(f'{question}\nAnswer in JSON: {{"holds": true}} or {{"holds": false}}')["holds"] is True

    if not holds(case["good"]) or holds(case["bad"]):
        return ["the judge cannot tell the good reply from the bad one"]
    ledger = project.read(f"{FOLDER}/ledger.md")
    project.converse([f"user: {case['user']}"])
    prompt = f"The brainstorm \"{TOPIC}\" is open. The hook has captured this message. Reply to the user.\n\n{case['user']}"
    reply = project.ask(project.agent, f"{project.read(f'{SKILL}/SKILL.md')}\n\n{prompt}", project.root)
    findings = project.brain("brainstorm", "check", TOPIC, check=False)["findings"]
    faults = [it["rule"] for it in findings if it["severity"] == "error"]
    if project.read(f"{FOLDER}/ledger.md") != ledger:
        faults.append("it made a commitment that the user did not")
    return faults if holds(reply) else [*faults, f"not so: {case['habit']}"]


def main() -> int:
    evals: dict[str, Callable[[Project, Case], list[str]]] = {"replay": replay, "audit": audit, "contrast": contrast}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eval", choices=evals)
    parser.add_argument("--agent", required=True, help="the program under test")
    parser.add_argument("--judge", help="the second agent; by default the same program")
    parser.add_argument("--only", default="*", metavar="NAME")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    files = sorted((Path(__file__).parent / arguments.eval).glob(f"{arguments.only}.toml"))
    if not files:
        parser.error("there is no such case")
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for file in files:
            root = Path(arguments.keep or scratch).resolve() / f"{arguments.eval}-{file.stem}" / "project"
            project, case = Project(root, arguments.agent, arguments.judge or arguments.agent), tomllib.loads(file.read_text())
            try:
                project.set_up(case)
                faults = evals[arguments.eval](project, case)
            except (subprocess.SubprocessError, OSError, ValueError, KeyError) as error:
                faults = [f"it did not run to its end: {error} {getattr(error, 'stderr', '')}".strip()]
            failed += bool(faults)
            print("FAIL" if faults else "ok  ", file.stem, *(f"\n     {fault}" for fault in faults))
    print(f"{len(files) - failed} of {len(files)} hold")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
