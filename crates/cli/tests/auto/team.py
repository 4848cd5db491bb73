"""A stand-in for every role. It writes real documents and code, and makes the mistakes that $HOME/script lists."""
import json
import os
import subprocess
import sys
import time
from pathlib import Path

HOME, FIXTURES = Path(os.environ["HOME"]), Path(sys.argv[1])
ROLE, STATE = os.environ["BRAIN_ROLE"], os.environ.get("BRAIN_STATE", "")
WHO = ROLE + os.environ.get("BRAIN_OPTION", "")
PROMPT = sys.stdin.read()
DOCUMENTS = {"pm": "plan", "sa": "architecture", "uiux": "uiux", "po": "backlog", "qa": "qa-review",
             "seca": "security-review", "dev": "dev-log", "devops": "devops-log", "tester": "test-report",
             "reporter": "final-report", "stakeholder": "stakeholder-review"}
TILL = 'sum=0\nfor cents in "$@"; do sum=$((sum + cents)); done\necho $sum\n'
LESSON = {"Problem": "Shell arithmetic reads a leading zero as octal, so a price of 080 cents stopped the script.",
          "Lesson": "Strip leading zeros from every amount before adding, and keep a padded price among the tests."}


def work(turn: int) -> None:
    if STATE == "DEVELOPMENT" and ROLE == "dev":
        Path("till.sh").write_text(TILL)
        subprocess.run("git add -A && git commit -qm 'B1: Add up prices'", shell=True, check=True)
        Path("test.sh").write_text('[ "$(sh till.sh 120 80)" = 200 ]\n')
        print("Commit: B2: Test the till")
    if STATE == "BUG_FIXING":
        Path("till.sh").write_text(TILL.replace("+ cents", "+ ${cents#0}"))
        print("**Commit:** BUG-1: Read padded prices")
    for file in map(Path, os.environ.get("BRAIN_FILES", "").splitlines()):
        if STATE == "COMPLETE":
            text = file.read_text()
            for title, body in LESSON.items():
                text = text.replace(f"## {title}\n", f"## {title}\n\n{body}\n")
        else:
            name = "deployment-log" if STATE == "DEPLOYMENT" else DOCUMENTS[ROLE]
            text = (FIXTURES / f"{name}.md").read_text() + f"\n## Round\n{turn}\n"
        file.write_text(text)


def fill(sections: dict[str, str]) -> None:
    for title, body in sections.items():
        for file in os.environ["BRAIN_FILES"].splitlines():
            edit(f"## {title}\n", f"## {title}\n\n{body}\n", file)


def edit(old: str, new: str, path: str = "") -> None:
    file = Path(path or os.environ["BRAIN_FILES"])
    file.write_text(file.read_text().replace(old, new))


def meet(count: int) -> None:
    """Fails unless so many roles are at work together."""
    (HOME / f"here-{STATE}-{WHO}").touch()
    deadline = time.time() + 60
    while len(list(HOME.glob(f"here-{STATE}-*"))) < count:
        assert time.time() < deadline
        time.sleep(0.02)


turn = len(list(HOME.glob(f"prompt-{WHO}-*"))) + 1
(HOME / f"prompt-{WHO}-{turn}").write_text(PROMPT)
Path(os.environ["BRAIN_USAGE_FILE"]).write_text(json.dumps({"input_tokens": 100, "output_tokens": 10, "usd": 0.25}))
script: dict[str, str] = json.loads((HOME / "script").read_text())
exec(script.get(f"{WHO}-{turn}", script.get(WHO, "work(turn)")))
