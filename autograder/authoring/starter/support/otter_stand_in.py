"""For grading notebooks that `otter assign` made: their cells with `grader` do nothing here."""


class Notebook:
    def __init__(self, *arguments, **options):
        pass

    check = check_all = export = to_pdf = run_plugin = add_plugin_files = __init__
