"""Run real agents against a scripted model: `python -m tests.clients [NAME...] [--install-into DIR]`."""

import argparse
import pkgutil
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from platformdirs import user_cache_path

from tests.clients.isolation import run_isolated
from tests.clients.scenario import client_named

NAMES = [each.name.replace("_", "-") for each in pkgutil.iter_modules([Path(__file__).with_name("agents")])]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.clients", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)")
    default = user_cache_path("coherent-memory-clients")
    parser.add_argument(
        "--install-into", type=Path, default=default, metavar="DIR", help=f"default: {default}"
    )
    parser.add_argument("--keep", action="store_true", help="keep each run's home, store and model requests")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no such client: {', '.join(sorted(unknown))}")
    folder = arguments.install_into.absolute()
    failed = [name for name in arguments.names or NAMES if not passes(name, folder / name, arguments.keep)]
    print(f"Failed: {', '.join(failed)}" if failed else "All passed.")
    return bool(failed)


def passes(name: str, installed: Path, keep: bool) -> bool:
    client = client_named(name)
    print(f"{name} {client.VERSION}", flush=True)
    try:
        install(client, installed)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"  FAIL  it installs: {error}")
        return False
    with nullcontext(tempfile.mkdtemp()) if keep else tempfile.TemporaryDirectory() as root:
        command = [sys.executable, "-m", "tests.clients.scenario", name, installed, root]
        status = run_isolated(command, Path(root)).returncode
        if keep:
            print(f"  Kept in {root}")
    return status == 0


def install(client, folder: Path) -> None:
    done = folder / f".installed-{client.VERSION}"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        client.install(folder)
        done.touch()


sys.exit(main())
