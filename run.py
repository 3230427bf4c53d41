"""Sets up a private environment in .venv, then opens the labs or runs the checks.

python run.py labs [JupyterLab options]
python run.py tests [pytest options]
python run.py benchmark [names]
python run.py notebooks [names]    stores fresh results in the notebooks
python run.py address [URL]        stamps the public address into badges and notebooks
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("LABKIT_VENV", ROOT / ".venv")).absolute()
PINS = ["--constraint", os.environ["LABKIT_PINS"]] if "LABKIT_PINS" in os.environ else []
ALSO = os.environ.get("LABKIT_ALSO_INSTALL", "").split()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# A file's tests stay in one process and in order, as a notebook's cells must. The files keep
# their order too, or the slowest one, which has few tests, would be left until last.
IN_PARALLEL = ["-n=logical", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]
EXTRAS = {
    **dict.fromkeys(["labs", "benchmark", "notebooks", "address"], "course"),
    "tests": "course,test",
}


def run(*arguments: str) -> int:
    """Run a module with the environment's Python, and return its exit status."""
    path = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [str(PYTHON), "-m", *arguments]
    with subprocess.Popen(command, cwd=ROOT, env={**os.environ, "PATH": path}) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # The child got it too, and JupyterLab asks before it shuts down.


def install(extras: str) -> None:
    """Install the project, unless this pyproject.toml has already been installed from here."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    recipe += " ".join([extras, *ALSO]).encode()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing into {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if not PYTHON.exists() or not any(PYTHON.parent.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if run("pip", "install", "--quiet", *PINS, *ALSO, "--editable", f".[{extras}]"):
        sys.exit("The installation failed: pip's message is above.")
    stamp.touch()


def tests(options: list[str]) -> int:
    """Run every check, even after one fails, so that one run shows all that is wrong."""
    checks = [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        # NumPy's annotations differ by version, so types are checked where nothing is pinned.
        *[["mypy", "--platform", each] for each in ("linux", "darwin", "win32") if not PINS],
        ["pytest", "--nbval-lax", "--nbval-current-env", *IN_PARALLEL, *options],
    ]
    failed = [" ".join(check[:3]) for check in checks if run(*check)]
    if failed:
        print("Failed:", ", ".join(failed))
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is run before anything is installed)
        sys.exit(f"labkit needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not arguments or arguments[0] not in EXTRAS:
        sys.exit(__doc__)
    command, *options = arguments
    # torch and jax are large, so they are installed only when they are asked for by name.
    install(EXTRAS[command] + ",peers" * (command == "benchmark" and "peers" in options))
    if command == "tests":
        return tests(options)
    if command == "benchmark":
        return run("benchmarks", *options)
    if command == "labs":  # on a copy, so that the learner's work never collides with a pull
        return run("labkit", "start", "labkit-course", *options)
    return run(f"tools.{command}", *options)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
