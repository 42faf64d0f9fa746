import doctest
import re


def check(text, module=None, step=None, flags=0):
    """Run the `>>>` examples in `text`, with the names of `module`.

    A step ends with an example that shows a result. With `step`, only that one can fail.
    """
    names = dict(vars(module)) if module else {"__name__": "__main__"}
    test = doctest.DocTestParser().get_doctest(text, names, "examples", None, 0)
    ends = [0, *(n for n, each in enumerate(test.examples, 1) if each.want), len(test.examples)]
    start, end = (ends[step - 1], ends[step]) if step else (0, ends[-1])
    counted, test.examples = test.examples[start:end], test.examples[:end]

    class Runner(doctest.DocTestRunner):
        def report_failure(self, out, test, example, got):
            if example.exc_msg:  # The error's module depends on the name of the student's file.
                got, wanted = (re.sub(r"(?m)^(\w+\.)+", "", e) for e in (got, example.exc_msg))
                if got.endswith(f"\n{wanted}"):
                    return
            if example in counted:
                got = got.strip().rpartition("\n")[2] if example.exc_msg else got
                shown = [
                    each.strip() or "nothing" for each in (got, example.exc_msg or example.want)
                ]
                raise AssertionError(f"{example.source.strip()} showed {shown[0]}, not {shown[1]}")

        def report_unexpected_exception(self, out, test, example, exc_info):
            if example in counted:
                raise exc_info[1]

    Runner(verbose=False, optionflags=flags).run(test)
