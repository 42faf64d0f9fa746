"""A module that imports `__builtins__` from here keeps working when a test patches `len`, say."""

import builtins

globals()["__builtins__"] = {**vars(builtins)}
