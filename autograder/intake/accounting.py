"""Sort each item of the input into a student's work, clutter, or a question to the instructor."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.base.input_ledger import Answer, Clutter, InputLedger, Question, StudentWork
from autograder.base.ledger import digest_of_facts
from autograder.base.records import SourceFile, Submission
from autograder.intake import layout
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import IGNORED, REPLACED
from autograder.intake.contents import read_contents
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.ids import unique_ids
from autograder.intake.items import Item, stem_of
from autograder.intake.saved_answers import content_digest, with_answer
from autograder.intake.student_evidence import is_personal
from autograder.intake.student_files import StudentFiles
from autograder.intake.submission import as_submission
from autograder.intake.ungraded_work import sign_of_work, unclaimed, work_in_clutter


@dataclass(slots=True)
class InputSorter:
    candidates: Candidates
    answers: Mapping[str, Answer]
    may_ask: bool = True  # Whether to ask if a folder holds several students.
    submissions: list[Submission] = field(default_factory=list)
    versions: dict[str, Sequence[SourceFile]] = field(default_factory=dict)  # By path.
    _work: list[StudentWork] = field(default_factory=list)
    _clutter: dict[str, str] = field(default_factory=dict)
    _questions: list[Question] = field(default_factory=list)  # Answered or not.
    _copies: Counter[str] = field(default_factory=Counter)  # Unowned items, by content.

    def ledger_of(
        self, roots: list[Item], found: FoundClass, earlier_ids: Mapping[str, str]
    ) -> InputLedger:
        students = list(self._students(found.hand_ins))
        claimed = {item.path for each in students for item in each.items}
        loose = [
            (item, question)
            for item, reason in unclaimed(roots, claimed, found.clutter)
            if (question := self._question_about(item, reason, item.path in found.clutter))
        ]
        for item, question in loose:
            if question.answer and question.answer.action == "own_student":
                name = question.answer.target or stem_of(item)
                students.append(self._student([HandIn(name, (item,), place=item.path)], False))
        ids = unique_ids([each.hand_ins[0] for each in students], earlier_ids)
        by_id = dict(zip(ids, students, strict=True))
        self._questions += [self._apply_give_to(item, question, by_id) for item, question in loose]
        for each_id in sorted(by_id, key=str.casefold):
            self.submissions.append(self._submission(each_id, by_id[each_id]))
        questions = sorted(self._questions, key=lambda question: question.path)
        return InputLedger(
            tuple(self._work),
            tuple(Clutter(*each) for each in sorted(self._clutter.items())),
            tuple(each for each in questions if not each.answer),
            tuple(each for each in questions if each.answer),
        )

    def _student(self, hand_ins: list[HandIn], may_be_several: bool) -> StudentFiles:
        return StudentFiles(hand_ins, self.candidates, self.answers, may_be_several)

    def _students(self, hand_ins: Iterable[HandIn]) -> Iterator[StudentFiles]:
        people: dict[object, list[HandIn]] = defaultdict(list)
        for number, each in enumerate(hand_ins):
            people[(each.origin.site, each.person) if each.person else number].append(each)
        for own in people.values():
            student = self._student(own, self.may_ask)
            parts: list[HandIn] = []
            if student.are_several and own[1:]:
                parts = [replace(each, person=()) for each in own]
            elif student.are_several:
                parts = layout.as_class(student.items, self.candidates).hand_ins
            if parts[1:]:
                self._questions.append(student.questions[0])
                self.versions |= student.versions
                yield from self._students(parts)
            else:
                yield student

    def _question_about(self, item: Item, reason: str, is_the_sites: bool) -> Question | None:
        """The question about an item that belongs to no student, or None if it is clutter."""
        sign = "" if is_the_sites else sign_of_work(item, self.candidates, is_clutter=bool(reason))
        if reason and not sign:
            self._clutter[item.path] = reason
            return None
        message = f"{item.path} belongs to no student."
        if sign:
            advice = "Say whose it is in `grade review`, or put it with a student's work."
            message = f"{item.path} {sign}, and belongs to no student. {advice}"
        contents = read_contents([item], self.candidates)
        self.versions[item.path] = contents.sources
        content = content_digest([item], contents)
        self._copies[content] += 1  # Two equal files may be two students'.
        key = digest_of_facts([content, self._copies[content]])
        name = stem_of(item) if is_personal(item, self.candidates) else ""
        options = (Answer("give_to"), Answer("own_student", name), Answer("ignore"))
        question = Question("which_student", item.path, message, options, "", bool(sign), key)
        return with_answer(question, self.answers)

    def _apply_give_to(
        self, item: Item, question: Question, by_id: dict[str, StudentFiles]
    ) -> Question:
        """Add the item to the student named in the answer. If there is none, ask again."""
        answer = question.answer
        if answer and answer.action == "ignore":
            self._clutter[item.path] = IGNORED
        if not answer or answer.action != "give_to":
            return question
        if answer.target not in by_id:
            return replace(question, answer=None)
        hand_ins = by_id[answer.target].hand_ins
        # This work came another way, so the site's time and late mark do not apply to it.
        origin = replace(hand_ins[0].origin, attempt="", zone="", late=None)
        added = replace(hand_ins[0], items=(item,), origin=origin, problem="")
        by_id[answer.target] = self._student([*hand_ins, added], False)
        return replace(question, submission=answer.target)

    def _submission(self, each_id: str, student: StudentFiles) -> Submission:
        hand_in, contents = student.hand_in, student.contents
        self._questions += [replace(each, submission=each_id) for each in student.questions]
        self.versions |= student.versions
        waiting = [
            each.message for each in student.questions if each.needs_answer and not each.answer
        ]
        if problem := " ".join(waiting) or work_in_clutter(contents, self.candidates):
            hand_in = replace(hand_in, problem=problem)
        self._clutter |= {item.path: REPLACED for item in set(student.items) - set(hand_in.items)}
        self._clutter |= {item.path: reason for item, reason in contents.clutter}
        self._work.append(StudentWork(each_id, student.path, contents.files))
        return as_submission(hand_in, contents, each_id, self.candidates)
