"""The `grade` command. This file imports little, so that Ctrl-C is handled from the start."""

import gc
import sys

WRONG_CALL, INTERRUPTED = 2, 130


def main(arguments: list[str] | tuple[str, ...] | None = None) -> int:
    """Without `arguments`, it reads the command line and handles Ctrl-C and `kill` itself."""
    try:
        from autograder.cli.interrupts import Interrupts

        with Interrupts(is_whole_process=arguments is None):
            from autograder.cli import commands

            return commands.run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        from autograder.base.console import say

        say("grade: Stopped.", error=True)
        return INTERRUPTED
    finally:
        if arguments is None:
            gc.freeze()  # Skips a slow garbage collection when Python exits.
