"""A worker that starts a new process for every load of a student's code."""

from autograder.execution.host.loading import Loading
from autograder.judging import worker


def main():
    Loading._end_last_load = lambda loading, *_: loading.close()
    worker.main()
