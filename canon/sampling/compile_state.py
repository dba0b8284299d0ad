"""Whether a run will have to compile its kernels first."""

from pathlib import Path
from types import FunctionType

from numba.core.caching import FunctionCache

from canon import models


def kernels_cached(model_name: str) -> bool:
    """Whether numba has compiled code, newer than the source, for each of the model's kernel files."""
    for source in (Path(models.__file__).parent / model_name).glob("*.py"):
        if "@njit" not in source.read_text("utf-8"):
            continue
        # numba picks a cache folder by the file that a function is in.
        stand_in = FunctionType(kernels_cached.__code__.replace(co_filename=str(source)), {})
        indexes = Path(FunctionCache(stand_in).cache_path).glob(f"{source.stem}.*.nbi")
        if not any(index.stat().st_mtime >= source.stat().st_mtime for index in indexes):
            return False
    return True
