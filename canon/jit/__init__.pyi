from .cache import inlined_step as inlined_step
from .cache import njit as njit
from .cache import step as step
