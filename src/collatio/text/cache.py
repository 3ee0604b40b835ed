"""Where Collatio keeps what belongs to no workspace."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """`COLLATIO_CACHE`, or else the system's folder for this user's caches. It may not exist yet."""
    from platformdirs import user_cache_path

    named = os.environ.get("COLLATIO_CACHE")
    return Path(named).expanduser() if named else user_cache_path("collatio", appauthor=False)
