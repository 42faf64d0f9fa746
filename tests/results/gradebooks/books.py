"""A made-up exercise, class and gradebooks, laid out as each site exports them."""

import csv
import io
import tempfile
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from autograder.base.records import (
    CriterionResult,
    Grade,
    Origin,
    Outcome,
    Override,
    SourceFile,
    Submission,
)
from autograder.exercise.model import Criterion, Exercise
from autograder.results.gradebooks.opening import open_gradebook

CRITERIA = (
    *(Criterion(f"task{number}", f"Task {number} works") for number in range(1, 11)),
    Criterion("bonus", "The bonus works", is_bonus=True),
)
EXERCISE = Exercise(
    "twenty_one", "Twenty-one", Path(), None, CRITERIA, (), (), SourceFile("", ""), "", {}, {}
)
SITES = ("canvas", "moodle", "blackboard", "brightspace")


@dataclass(frozen=True)
class Student:
    number: int
    first: str
    last: str

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"user_{self.number}"

    def origin(self, site):
        site_id = {
            "canvas": f"{4100 + self.number}",
            "moodle": f"{730 + self.number}",
            "blackboard": self.login,
            "brightspace": f"{4130 - self.number}",
            "gradescope": f"S{self.number:02}",
        }[site]
        prefix = f"{self.name}_{site_id}_assignsubmission_file" if site == "moodle" else ""
        return Origin(site, site_id, prefix=prefix)


CLASS = [
    Student(number, first, last)
    for number, (first, last) in enumerate(
        product(
            ["Inés", "Tomi", "Wen", "Zoë", "Anne-Marie", "Bjørn"],
            ["Núñez", "Okafor", "O'Sample", "van der Test", "Müller"],
        ),
        start=1,
    )
]


def graded(student, stars, origin=None, *, bonus=False, id=None, message=""):
    """A grade with the first `stars` stars; with None, one that needs attention."""
    results = []
    for index, criterion in enumerate(CRITERIA):
        earned = None if stars is None else bonus if criterion.is_bonus else index < stars
        outcome = Outcome.PASSED if earned else Outcome.FAILED
        results.append(
            CriterionResult(
                criterion.id, criterion.title, earned, outcome, criterion.is_bonus, message
            )
        )
    return Grade(id or student, student, EXERCISE.name, tuple(results), origin or Origin())


def page(grade_id):
    return f"<p>Feedback for {grade_id}</p>".encode()


def fill_file(path, grades, **options):
    submissions = [Submission(grade.id, grade.student, origin=grade.origin) for grade in grades]
    return open_gradebook(path, EXERCISE, submissions, **options).fill(grades, page)


def fill(content, grades, name="book.csv", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return fill_file(path, grades, **options)


def cells(filled, header, separator=","):
    """One column of the copy, as the csv module reads it."""
    text = io.StringIO(filled.files[0][1].decode("utf-8-sig"), newline="")
    return [row[header] for row in csv.DictReader(text, delimiter=separator)]


def warning(filled, cause):
    (found,) = [sentence for sentence in filled.warnings if cause in sentence]
    return found


def rows_of(site, students, points, mark="."):
    """A site's table out of 20 points, with `points[student]` in the exercise's column."""

    def cell(student, blank=""):
        return f"{points[student]:.2f}".replace(".", mark) if student in points else blank

    other, most = f"3{mark}50", f"20{mark}00"
    if site == "canvas":
        header = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (55),Twenty-one (56),Final Score"
        return [
            header.split(","),
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", f"5{mark}00", most, "(read only)"],
        ] + [
            [f"{s.last}, {s.first}", f"{4100 + s.number}", f"S{s.number:02}", s.login, "A; B"]
            + [other, cell(s), other]
            for s in students
        ]
    if site == "moodle":
        header = (
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
            "Last modified (submission),Online text,Last modified (grade)"
        )
        return [header.split(",")] + [
            [f"Participant {730 + s.number}", s.name, f"{s.login}@example.edu", "Submitted"]
            + [cell(s), most, "Yes", "Monday, 9 March 2026, 9:14 PM", 'I said "hi"\nthen', "-"]
            for s in students
        ]
    if site == "blackboard":
        header = ["Last Name", "First Name", "Username", "Student ID"]
        header += ["Total [Total Pts: up to 25 Score] |1", "Quiz [Total Pts: 5 Score] |2"]
        return [[*header, "Lab 3: Twenty-one [Total Pts: 20 Score] |3"]] + [
            [s.last, s.first, s.login, f"S{s.number:02}", other, other, cell(s, "Needs Grading")]
            for s in students
        ]
    header = ["OrgDefinedId", "Username", "Last Name", "First Name"]
    header += ["Quiz Points Grade <Numeric MaxPoints:5>"]
    header += ["Twenty One Points Grade <Numeric MaxPoints:20 Weight:5 Category:Labs>"]
    return [[*header, "End-of-Line Indicator"]] + [
        [f"#S{s.number:02}", f"#{s.login}", s.last, s.first, other, cell(s), "#"] for s in students
    ]


def saved(rows, separator=",", quoting=csv.QUOTE_MINIMAL, line_end="\r\n", codec="utf-8", bom=""):
    text = io.StringIO(newline="")
    for row in rows:
        line = io.StringIO(newline="")
        csv.writer(line, delimiter=separator, quoting=quoting).writerow(row)
        text.write(line.getvalue().removesuffix("\r\n") + line_end)
    return (bom + text.getvalue()).encode(codec)


def in_points(grade, points, **fields):
    """With task 10 marked by hand out of 5 points, or not yet."""
    mark = None if points is None else Override("", None, points)
    earned = None if points is None else points == 5
    manual = CriterionResult("task10", "", earned, Outcome.MANUAL, override=mark, points_possible=5)
    return replace(grade, criteria=(*grade.criteria[:9], manual, grade.criteria[10]), **fields)
