"""Generated classes go from a download to a gradebook. No row may get a classmate's grade."""

import csv
import io
import random
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import pytest

from autograder.exercise.kit import Kit
from autograder.intake import reading
from tests.results.gradebooks.books import fill, graded, saved

EXERCISES = [Kit.at(None).exercise("dealing")]
SCRIPTS = [
    (["Ada", "Bob", "Ann", "Anna", "Inés", "Ines"], ["Sample", "Abell", "Bell", "Núñez"]),
    (["Анна", "Борис", "Вера", "Глеб"], ["Пример", "Образец", "Smith"]),
    (["明", "小明", "伟", "芳"], ["李", "王"]),
    (["Hà", "Hạ", "Hải", "An"], ["Lê Thị", "Lê Văn"]),
    (["علي", "سارة", "عمر"], ["مثال", "نموذج"]),
    (["सीता", "गीता", "सीमा"], ["नमूना", "उदाहरण"]),
]
GROUPS = ["Выдры", "Бобры", "Team Sample", "Nhóm 1", "Nhóm 11", "Ada", "甲组", "♠", "♥"]
MOODLE_HEADERS = [
    ("Participant ", "Identifier,Full name,Status,Group,Grade,Maximum Grade,Changed (grade)"),
    ("Участник ", "Идентификатор,Полное имя,Статус,Группы,Оценка,Максимум,Изменено (оценка)"),
    ("Partaidea ", "Identifikatzailea,Izena,Egoera,Taldea,Nota,Gehienezkoa,Aldaketa (nota)"),
    ("参与者", "标识,姓名,状态,分组,成绩,最高成绩,最后修改（成绩）"),
]
DOWNLOADS = [
    "name",
    "login",
    "repository",
    "canvas",
    "moodle",
    "groups",
    "blackboard",
    "brightspace",
]
BOOKS = ["canvas", "moodle", "blackboard", "brightspace"]


@dataclass
class Student:
    first: str
    last: str
    login: str
    number: int  # Every site counts from the same few numbers, each in its own order.
    keys: dict
    group: str
    stars: int

    @property
    def name(self):
        return f"{self.first} {self.last}"


def make_class(chance, in_groups, is_tidy):
    firsts, lasts = chance.choice(SCRIPTS)
    names = [(first, last) for first in firsts for last in lasts]
    names = chance.sample(names, 6) if is_tidy else chance.choices(names, k=6)
    logins = chance.sample(["ann", "mary-ann", "a_b", "b", "kim", "kim2", "x-main"], 6)
    keys = {site: chance.sample(range(11, 19), 6) for site in BOOKS}
    groups = chance.sample(GROUPS, 3)
    students = []
    for at, (first, last) in enumerate(names):
        group, stars = (groups[at % 3], at % 3 + 1) if in_groups else ("", at + 1)
        own = {site: numbers[at] for site, numbers in keys.items()}
        students.append(Student(first, last, logins[at], 24000001 + at, own, group, stars))
    return students


def path_of(student, download, chance, is_tidy):
    name, keys = student.name, student.keys
    if not is_tidy:
        garbled = name.encode().decode("cp437")
        name = chance.choice([name, name, unicodedata.normalize("NFD", name), garbled])
    squashed = re.sub(r"\W", "", f"{student.last}{student.first}".lower())
    number = chance.choice(["", f"{student.number} ", f"{student.number} - "])
    return {
        "name": f"{student.stars}/{name}/dealing.py",
        "login": f"{student.login}/dealing.py",
        "repository": f"hw-3-{student.login}/dealing.py",
        "canvas": f"{squashed}_{keys['canvas']}_43{student.stars}1_{student.number}_dealing.py",
        "moodle": f"{name}_{keys['moodle']}_assignsubmission_file/dealing.py",
        "groups": f"{student.group}_{10 + student.stars}_assignsubmission_file/dealing.py",
        "blackboard": f"Lab_3_{student.login}_attempt_2026-03-09-21-14-05_dealing.py",
        "brightspace": f"{keys['brightspace']}-55 - {number}{name} - Mar 9, 2026 914 PM/dealing.py",
    }[download]


def gradebook(site, students, chance):
    """Its rows, and the place of the grades in them."""
    if site == "canvas":
        rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab (7)"]]
        rows += [["Points Possible", "", "", "", "", "10"]]
        return rows + [
            [f"{s.last}, {s.first}", s.keys[site], s.number, s.login, "A", ""] for s in students
        ], 5
    if site == "moodle":
        participant, header = chance.choice(MOODLE_HEADERS)
        rows = [header.split(",")]
        rows += [
            [f"{participant}{s.keys[site]}", s.name, "ok", s.group, "", 10, "-"] for s in students
        ]
        return (rows, 4) if students[0].group else ([[*r[:3], *r[4:]] for r in rows], 3)
    if site == "blackboard":
        rows = [["Last Name", "First Name", "Username", "Lab [Total Pts: 10 Score] |7"]]
        return rows + [[s.last, s.first, s.login, ""] for s in students], 3
    rows = [["OrgDefinedId", "Username", "Last Name", "First Name"]]
    rows[0].append("Lab Points Grade <Numeric MaxPoints:10>")
    return rows + [[f"#{s.number}", f"#{s.login}", s.last, s.first, ""] for s in students], 4


def run_class(folder, seed, download, site, is_tidy):
    """Each enrolled student who handed in with their cell, and whether the grader asked."""
    chance = random.Random(f"{seed} {download} {site}")
    students = make_class(chance, download == "groups", is_tidy)
    present, enrolled = students, chance.sample(students, 6)
    if not is_tidy:
        present, dropped = students[1:], students[-1]
        # Nothing could tell a namesake who is not enrolled from the one who is.
        if not any(plain(s.name) == plain(dropped.name) for s in students[:-1]):
            enrolled.remove(dropped)
    for student in present:
        path = folder / path_of(student, download, chance, is_tidy)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"def format_cards(cards):\n    return {student.stars}\n")
    sources = sorted(folder.glob("*/*")) if download == "name" else [folder]
    work = reading.read(sources, EXERCISES, take_as="class").submissions
    grades = [graded(w.student, int(w.files[0].text[-2]), w.origin, id=w.id) for w in work]
    if site == "moodle" and not is_tidy and seed % 2:  # The worksheet of another assignment.
        named = Counter(plain(s.name) for s in students)
        moved = [s for s in present if named[plain(s.name)] == 1]
        keys = [s.keys[site] for s in moved]
        for student, key in zip(moved, keys[1:] + keys[:1], strict=True):
            student.keys[site] = key
    rows, column = gradebook(site, enrolled, chance)
    filled = fill(saved(rows), grades)
    cells = [row[column] for row in csv.reader(io.StringIO(filled.files[0][1].decode()))]
    for student, cell in zip(enrolled, cells[-len(enrolled) :], strict=True):
        has_work = any(s.stars == student.stars for s in present)
        assert cell in ("", str(student.stars) * has_work), (student, rows, work)
        assert cell or filled.needs_attention or student not in present, (student, rows, work)
    return filled


def plain(name):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))


@pytest.mark.parametrize("site", BOOKS)
@pytest.mark.parametrize("download", DOWNLOADS)
@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 80), marks=pytest.mark.slow)])
def test_no_row_gets_a_grade_that_is_not_its_own(tmp_path, seeds, download, site):
    for seed in seeds:
        run_class(tmp_path / str(seed) / "in", seed, download, site, is_tidy=False)


@pytest.mark.parametrize(
    ("download", "site"),
    [
        *((site, site) for site in BOOKS),
        *(("name", site) for site in BOOKS),
        *((kind, "canvas") for kind in ("login", "repository")),
        ("groups", "moodle"),
    ],
)
def test_a_tidy_class_raises_no_question(tmp_path, download, site):
    for seed in range(4):
        filled = run_class(tmp_path / str(seed) / "in", seed, download, site, is_tidy=True)
        assert not filled.needs_attention, filled.warnings
