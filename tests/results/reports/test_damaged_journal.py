import shutil

import pytest

from autograder.base.errors import UsageError
from autograder.results.reports.results_file import read_results
from tests.results.reports.samples import grade, results, write

EARLIER, LATER = results(grade("ada")), results(grade("ada", "*-*"))


@pytest.mark.parametrize("journal", ["", "[]", "{}", '{"last": 1}'])
def test_a_damaged_journal_is_told_with_a_cure_that_works(tmp_path, journal):
    write(tmp_path, EARLIER)
    (area := tmp_path / ".autograder/staging").mkdir()
    (area / "journal.json").write_text(journal)
    with pytest.raises(UsageError, match=r"journal\.json is damaged: move"):
        write(tmp_path, LATER)
    assert read_results(tmp_path) == EARLIER
    shutil.rmtree(area)
    write(tmp_path, LATER)
    assert read_results(tmp_path).grades == LATER.grades
