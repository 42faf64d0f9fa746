"""Which of one student's files to grade, with the questions that the choice raises."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from autograder.base.input_ledger import Answer, Question
from autograder.base.ledger import digest_of_facts
from autograder.base.phrases import listing
from autograder.base.records import SourceFile
from autograder.intake import attempts
from autograder.intake.candidates import Candidates
from autograder.intake.contents import Contents, read_contents
from autograder.intake.handins import HandIn
from autograder.intake.items import Item, stem_of
from autograder.intake.saved_answers import content_digest, with_answer
from autograder.intake.student_evidence import may_be_students
from autograder.intake.versions import competing_versions

_COMBINE, _SEPARATE = Answer("combine"), Answer("separate")


@dataclass(slots=True)
class StudentFiles:
    """All of one person's hand-ins. Exactly one submission is made of them."""

    hand_ins: list[HandIn]
    candidates: Candidates
    answers: Mapping[str, Answer]
    may_be_several: bool  # Whether to ask if they are several students' work.
    hand_in: HandIn = field(init=False)  # What is graded.
    contents: Contents = field(init=False)
    questions: list[Question] = field(default_factory=list)  # Answered or not.
    versions: dict[str, list[SourceFile]] = field(default_factory=dict)  # By path.

    def __post_init__(self) -> None:
        self.hand_in = self._one_hand_in()
        self.contents = read_contents(self.hand_in.items, self.candidates, self.hand_in.replaced)
        if all(each.answer for each in self.questions):
            self._choose_among_versions()

    @property
    def path(self) -> str:
        return min(each.path for each in self.hand_ins)

    @property
    def items(self) -> list[Item]:
        return [item for each in self.hand_ins for item in each.items]

    @property
    def are_several(self) -> bool:
        """Whether these are several students: as answered or, until then, if they share a name."""
        return any(
            each.answer == _SEPARATE or (self._share_a_name and not each.answer)
            for each in self.questions[:1]
        )

    @property
    def _share_a_name(self) -> bool:
        """Whether they share a name and a folder, as `ada` and `ada.zip` do."""
        places = {(posixpath.dirname(item.path), stem_of(item)) for item in self.items}
        return self._may_separate and len(self.hand_ins) > 1 and len(places) == 1

    @property
    def _may_separate(self) -> bool:
        return self.may_be_several and not self.hand_ins[0].origin.site

    def _one_hand_in(self) -> HandIn:
        try:
            return attempts.to_grade(self.hand_ins, self.candidates)
        except attempts.Undecided as error:
            cause = str(error)
        by_path = {each.path: each for each in self.hand_ins if each.items}
        options = []
        for path, each in by_path.items():
            contents = read_contents(each.items, self.candidates)
            self.versions[path] = contents.sources
            options.append(Answer("grade_version", path, content_digest(each.items, contents)))
        options += [_COMBINE, *[_SEPARATE] * self._may_separate]
        message = f"{cause}. Choose in `grade review`, or keep only one of: {'; '.join(by_path)}."
        question = Question("which_version", self.path, message, tuple(options))
        if self._share_a_name:
            message = (
                f"{listing(list(by_path))} are graded as different students, but may be one. "
                "Say which in `grade review`, keep only one, or give them different names."
            )
            question = replace(question, kind="one_or_several", message=message)
        return by_path.get(self._ask(question)) or attempts.combined(self.hand_ins[::-1])

    def _choose_among_versions(self) -> None:
        competing = competing_versions(self.contents.code, self.candidates)
        if not competing:
            return
        options = tuple(
            Answer("grade_version", each.path, digest_of_facts([f.text for f in each.sources]))
            for each in competing
        )
        paths = [each.path for each in competing]
        is_undivided = self._may_separate and not self.hand_ins[1:]
        if is_undivided and may_be_students(self.hand_in.student, competing, self.candidates):
            message = (
                f"The same tasks are answered in {listing(map(posixpath.basename, paths))}. Say in"
                " `grade review` whether these are students, or versions of one student's work."
            )
            options += (_COMBINE, _SEPARATE)
            question = Question("one_or_several", self.path, message, options)
        elif len({each.content for each in options}) > 1:
            message = f"There are several versions: {listing(paths)}."
            question = Question("which_version", self.path, message, options, needs_answer=False)
        else:
            return
        if self.questions and self.questions[0].answer == _COMBINE:
            return  # The instructor has asked for all of them.
        self.versions |= {each.path: list(each.sources) for each in competing}
        if chosen := self._ask(question):
            others = self.hand_in.replaced | set(paths) - {chosen}
            self.contents = read_contents(self.hand_in.items, self.candidates, others)

    def _ask(self, question: Question) -> str:
        """Record the question. Return the path of the version that its answer chose, if any."""
        # Include the owner, or the answer would also apply to a classmate with the same work.
        owner = self.hand_ins[0].key or self.hand_ins[0].student
        key = digest_of_facts([owner, *sorted(filter(None, (o.content for o in question.options)))])
        question = with_answer(replace(question, key=key), self.answers)
        self.questions.append(question)
        return question.answer.target if question.answer else ""
