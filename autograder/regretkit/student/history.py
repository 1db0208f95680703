"""What this kernel has been asked to run."""

import sys


def cells_run() -> list[str]:
    """In order, with the one that is running. Outside IPython there are none."""
    shell = vars(sys.modules["__main__"]).get("get_ipython")
    return list(shell().history_manager.input_hist_raw) if shell else []
