from autograder.source.cells import notebook_source
from tests.kit import changed, grade_all, lost, reference


def test_a_later_cell_may_extend_a_class_under_the_same_name():
    first = reference("classes")["team.py"].replace("def get_city", "def home")
    second = "class Team(Team):\n    def get_city(self):\n        return self.home()"
    notebook = notebook_source("team.ipynb", [(1, first), (2, second)])
    work = changed("classes", team=None) | {"team.ipynb": notebook}
    assert lost(grade_all({"ada": work}, "classes")["ada"]) == set()
