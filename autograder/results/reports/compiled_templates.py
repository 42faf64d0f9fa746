"""Keep compiled templates where Python keeps its own byte code, and on the same terms."""

import os
import sys
from contextlib import suppress
from importlib.util import cache_from_source

import jinja2
from jinja2.bccache import Bucket


class TemplateCache(jinja2.FileSystemBytecodeCache):
    def __init__(self, module: str) -> None:
        """`module` is the file that sets Jinja's options, which are part of what is compiled."""
        version = f"{sys.implementation.cache_tag}-{jinja2.__version__}-{os.path.getmtime(module)}"
        super().__init__(os.path.dirname(cache_from_source(module)), f"%s.{version}.jinja")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # A damaged file is compiled again.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)
