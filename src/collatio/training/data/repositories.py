"""The public repositories that may be trained on, read straight from git at a fixed commit."""

import subprocess
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import BaseModel

from collatio.errors import InputError


class Repository(BaseModel):
    name: str
    commit: str
    licence: str
    kind: str
    language: str | None = None  # of plain text that a spelling model is counted on
    only: list[str] = ["*"]
    exclude: list[str] = []
    withhold: list[str] = []  # documents kept out of training and validation, to show fine-tuning on
    validation: list[str] = []  # documents that checkpoints and thresholds are chosen on
    pages: list[str] = []  # where given, the only pages that may be used

    @property
    def slug(self) -> str:
        return self.name.replace("/", "+")


def repositories() -> list[Repository]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [Repository(name=name, **fields) for name, fields in table.items()]


def _among(name: str, globs: list[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


class Snapshot:
    """A repository's allowed files. It is fetched into `folder` unless a git directory is already there."""

    def __init__(self, repository: Repository, folder: Path) -> None:
        self.repository = repository
        home = folder / repository.slug
        heads = [head for depth in ("HEAD", "*/HEAD", "*/.git/HEAD") for head in home.glob(depth)]
        self.git_dir = heads[0].parent if heads else home
        if not heads:
            home.mkdir(parents=True, exist_ok=True)
            self._git("init", "--bare")
        try:
            self._git("cat-file", "-e", repository.commit)
        except InputError:
            self._git("fetch", "--depth=1", f"https://github.com/{repository.name}", repository.commit)

    def files(self) -> list[str]:
        listing = self._git("ls-tree", "-r", "-z", "-l", self.repository.commit).decode().split("\0")
        entries = (entry.split("\t", 1) for entry in listing if entry)
        # A partial copy of a repository lists files that it does not hold; git gives those no size.
        names = (name for about, name in entries if about.split()[-1].isdigit())
        barred = self.repository.exclude + self.repository.withhold
        return [name for name in names if _among(name, self.repository.only) and not _among(name, barred)]

    def read(self, path: str) -> bytes:
        return self._git("cat-file", "blob", f"{self.repository.commit}:{path}")

    def _git(self, *arguments: str) -> bytes:
        done = subprocess.run(["git", f"--git-dir={self.git_dir}", *arguments], capture_output=True)
        if done.returncode:
            raise InputError(f"{self.repository.name}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout
