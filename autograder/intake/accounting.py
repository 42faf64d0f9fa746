"""The one place where each item of the input becomes a student's work, clutter or a question."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.base.input_ledger import Answer, Clutter, InputLedger, Question, StudentWork
from autograder.base.phrases import listing
from autograder.base.records import SourceFile, Submission
from autograder.intake import attempts, layout
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import IGNORED, REPLACED
from autograder.intake.contents import read_contents
from autograder.intake.handins import Class, HandIn
from autograder.intake.ids import unique_ids
from autograder.intake.items import Item, stem_of
from autograder.intake.student_evidence import may_be_students
from autograder.intake.submission import as_submission
from autograder.intake.ungraded_work import sign_of_work, unclaimed, work_in_clutter
from autograder.intake.versions import Version, rival_versions

_COMBINE, _SEPARATE = Answer("combine"), Answer("separate")
_OWNERS = (Answer("give_to"), Answer("own_student"), Answer("ignore"))


class _Student(NamedTuple):
    """All of one person's hand-ins. Exactly one submission is made of them."""

    hand_ins: list[HandIn]
    path: str  # The key of the answers about them.


@dataclass(slots=True)
class Accounts:
    candidates: Candidates
    answers: Mapping[str, Answer]
    may_ask: bool = True  # Whether a folder holds several students; not after `--single`.
    submissions: list[Submission] = field(default_factory=list)
    versions: dict[str, Sequence[SourceFile]] = field(default_factory=dict)  # Asked about, by path.
    used_answers: set[str] = field(default_factory=set)
    _work: list[StudentWork] = field(default_factory=list)
    _clutter: dict[str, str] = field(default_factory=dict)
    _questions: list[Question] = field(default_factory=list)

    def ledger_of(self, roots: list[Item], found: Class) -> InputLedger:
        students = list(self._students(found.hand_ins))
        claimed = {item.path for each in students for item in _items(each.hand_ins)}
        unowned = []
        for item, reason in unclaimed(roots, claimed, found.clutter):
            own = _Student([HandIn(stem_of(item), (item,), place=item.path)], item.path)
            if self._answered(item.path, Answer("own_student")):
                students.append(own)
            else:
                unowned.append((own, reason))
        ids = unique_ids([each.hand_ins[0] for each in students])
        by_id = dict(zip(ids, students, strict=True))
        for each_id, student in list(by_id.items()):
            if self._given_away(student, by_id):
                del by_id[each_id]
        for own, reason in unowned:
            if not self._given_away(own, by_id):
                self._list_unowned(own.hand_ins[0].items[0], reason, own.path in found.clutter)
        for each_id in sorted(by_id, key=str.casefold):
            self.submissions.append(self._submission(each_id, by_id[each_id]))
        return InputLedger(
            tuple(self._work),
            tuple(Clutter(*each) for each in sorted(self._clutter.items())),
            tuple(sorted(self._questions, key=lambda question: question.path)),
        )

    def _answered(self, path: str, answer: Answer) -> bool:
        if self.answers.get(path) == answer:
            self.used_answers.add(path)
        return self.answers.get(path) == answer

    def _students(self, hand_ins: Iterable[HandIn]) -> Iterator[_Student]:
        people: dict[object, list[HandIn]] = defaultdict(list)
        for number, each in enumerate(hand_ins):
            people[(each.origin.site, each.person) if each.person else number].append(each)
        for own in people.values():
            path = min(each.path for each in own)
            is_separate = self._answered(path, _SEPARATE)
            if path not in self.answers and self._are_namesakes(own):
                paths = [each.path for each in own]
                message = (
                    f"{listing(paths)} are graded as namesakes, but may be one student's. "
                    "Keep only one, or give them different names."
                )
                options = (*_versions(paths), _COMBINE, _SEPARATE)
                self._note_versions(own)
                self._questions.append(Question("one_or_several", path, message, options))
                is_separate = True
            if not is_separate:
                yield _Student(own, path)
            elif own[1:]:
                yield from (_Student([each], each.path) for each in own)
            else:
                inside = layout.as_class(list(own[0].items), self.candidates).hand_ins
                is_split = all(each.path != path for each in inside)
                yield from self._students(inside) if is_split else [_Student(own, path)]

    def _are_namesakes(self, hand_ins: list[HandIn]) -> bool:
        """Whether these are `ada` and `ada.zip`, side by side and with different work."""
        places = {posixpath.join(posixpath.dirname(i.path), stem_of(i)) for i in _items(hand_ins)}
        if not hand_ins[1:] or hand_ins[0].origin.site or len(places) > 1:
            return False
        try:
            attempts.to_grade(hand_ins, self.candidates)
        except attempts.Undecided:
            return True
        return False

    def _given_away(self, student: _Student, by_id: dict[str, _Student]) -> bool:
        target = self.answers.get(student.path, _COMBINE).target
        other = by_id.get(target, student)
        if other is not student and self._answered(student.path, Answer("give_to", target)):
            first = other.hand_ins[0]
            # The site's time and late mark are not those of work that came another way.
            origin = replace(first.origin, attempt="", zone="", late=None)
            items = tuple(_items(student.hand_ins))
            other.hand_ins.append(replace(first, items=items, origin=origin, problem=""))
            return True
        if self._answered(student.path, Answer("ignore")):
            self._clutter |= {item.path: IGNORED for item in _items(student.hand_ins)}
            return True
        return False

    def _list_unowned(self, item: Item, reason: str, is_the_sites: bool) -> None:
        sign = "" if is_the_sites else sign_of_work(item, self.candidates, is_clutter=bool(reason))
        if reason and not sign:
            self._clutter[item.path] = reason
            return
        message = f"{item.path} belongs to no student."
        if sign:
            advice = "Put it with a student's work, grade it by itself, or take it away."
            message = f"{item.path} {sign}, and belongs to no student. {advice}"
        self._questions.append(
            Question("which_student", item.path, message, _OWNERS, needs_answer=bool(sign))
        )

    def _submission(self, each_id: str, student: _Student) -> Submission:
        hand_in, question = self._one_hand_in(student)
        ignored = {path for path, answer in self.answers.items() if answer.action == "ignore"}
        contents = read_contents(hand_in.items, self.candidates, hand_in.replaced | ignored)
        rivals = [] if question else rival_versions(contents.code, self.candidates)
        paths = [each.path for each in rivals]
        if chosen := self._chosen_version(student, paths):
            others = hand_in.replaced | ignored | set(paths) - {chosen}
            contents = read_contents(hand_in.items, self.candidates, others)
        elif rivals and not self._answered(student.path, _COMBINE):
            question = self._question_about(rivals, hand_in, student.path)
        if question:
            self._questions.append(replace(question, submission=each_id))
        if question and question.needs_answer:
            hand_in = replace(hand_in, problem=question.message)
        elif problem := work_in_clutter(contents, self.candidates):
            hand_in = replace(hand_in, problem=problem)
        for item in set(_items(student.hand_ins)) - set(hand_in.items):
            self._clutter[item.path] = REPLACED
        for item, reason in contents.clutter:
            is_ignored = self._answered(item.path, Answer("ignore"))
            self._clutter[item.path] = IGNORED if is_ignored else reason
        self._work.append(StudentWork(each_id, student.path, contents.files))
        return as_submission(hand_in, contents, each_id, self.candidates)

    def _question_about(self, rivals: list[Version], hand_in: HandIn, path: str) -> Question | None:
        paths = [each.path for each in rivals]
        self.versions |= {each.path: each.sources for each in rivals}
        is_plain = self.may_ask and not hand_in.origin.site
        if is_plain and may_be_students(hand_in.student, rivals, self.candidates):
            names = listing(map(posixpath.basename, paths))
            message = (
                f"The same tasks are answered in {names}. If these are students, move them "
                "up to the others; if they are versions, keep only one."
            )
            options = (*_versions(paths), _COMBINE, _SEPARATE)
            return Question("one_or_several", path, message, options)
        if len({frozenset(source.text for source in each.sources) for each in rivals}) > 1:
            message = f"There are several versions: {listing(paths)}."
            return Question("which_version", path, message, _versions(paths), needs_answer=False)
        return None

    def _one_hand_in(self, student: _Student) -> tuple[HandIn, Question | None]:
        versions = {each.path: each for each in student.hand_ins if each.items}
        if len(versions) > 1 and (chosen := self._chosen_version(student, versions)):
            return versions[chosen], None
        everything = attempts.combined(student.hand_ins[::-1])
        if len(versions) > 1 and self._answered(student.path, _COMBINE):
            return everything, None
        try:
            return attempts.to_grade(student.hand_ins, self.candidates), None
        except attempts.Undecided as cause:
            message = f"{cause}; keep only one of: {'; '.join(versions)}."
            options = (*_versions(versions), _COMBINE, *[_SEPARATE] * (not everything.origin.site))
            self._note_versions(versions.values())
            return everything, Question("which_version", student.path, message, options)

    def _note_versions(self, hand_ins: Iterable[HandIn]) -> None:
        for each in hand_ins:
            self.versions[each.path] = read_contents(each.items, self.candidates).sources

    def _chosen_version(self, student: _Student, paths: Iterable[str]) -> str:
        chosen = (each for each in _versions(paths) if self._answered(student.path, each))
        return next((each.target for each in chosen), "")


def _items(hand_ins: Iterable[HandIn]) -> list[Item]:
    return [item for each in hand_ins for item in each.items]


def _versions(paths: Iterable[str]) -> tuple[Answer, ...]:
    return tuple(Answer("grade_version", path) for path in paths)
