from .cache import njit as njit
from .cache import step as step
