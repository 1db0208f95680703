"""What students get: the public checks, on their own machine. It holds no answers."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036  (nothing installs the kit, so nothing else checks)
    raise ImportError(f"The checks need Python 3.10 or later, not {sys.version.split()[0]}.")

from regretkit.progress import progress
from regretkit.student.notebook import check, ready
from regretkit.student.status import status
from regretkit.student.validate import take_over_validation

__all__ = ["check", "progress", "ready", "status"]

take_over_validation()
