"""Where Collatio keeps what belongs to no workspace."""

import os
from pathlib import Path

from collatio.text.paths import path_of


def cache_folder() -> Path:
    """`COLLATIO_CACHE`, or else the system's folder for this user's caches. It may not exist yet."""
    from platformdirs import user_cache_path

    named = os.environ.get("COLLATIO_CACHE")
    return path_of(named) if named else user_cache_path("collatio", appauthor=False)
