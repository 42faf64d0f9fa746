"""The `grade` command. This file imports little, so that Ctrl-C is answered from the start."""

import gc
import sys

WRONG_CALL, INTERRUPTED = 2, 130


def main(arguments: list[str] | tuple[str, ...] | None = None) -> int:
    """Without `arguments` it is the whole process, and takes over the signals."""
    try:
        from autograder.cli.interrupts import Interrupts

        with Interrupts(is_whole_process=arguments is None):
            from autograder.cli import commands

            return commands.run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt as stop:
        from autograder.base.console import say

        say(f"grade: Stopped. {stop}".strip(), error=True)
        return INTERRUPTED
    finally:
        if arguments is None:
            gc.freeze()  # Or Python searches everything for garbage on its way out.
