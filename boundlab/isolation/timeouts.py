"""How long a call into a user's code may take, in the check that is running."""

import math
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

DEFAULT_TIMEOUT, MAX_TIMEOUT = 10.0, 86_400
TIMEOUT = ContextVar("timeout", default=DEFAULT_TIMEOUT)
_TURN = threading.RLock()


@contextmanager
def one_at_a_time(timeout: float | None = None) -> Iterator[None]:
    """Let one thread run at a time, since the seeds, Arb's precision and the solver are global.

    Within the block, a call into a user's code may take `timeout` seconds.
    """
    with _TURN:
        token = TIMEOUT.set(timeout or DEFAULT_TIMEOUT)
        try:
            yield
        finally:
            TIMEOUT.reset(token)


def is_watched() -> bool:
    """Whether to watch a user's code: not if it has no time-out, or a debugger is attached."""
    tracer = sys.gettrace()
    home = getattr(tracer, "__module__", None) or ""
    monitoring = getattr(sys, "monitoring", None)
    debugged = home == "bdb" or "pydev" in home or (monitoring and monitoring.get_tool(0))
    return TIMEOUT.get() < math.inf and not debugged
