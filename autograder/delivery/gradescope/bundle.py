"""The zip to upload: two scripts, this package, and one exercise as the package's built-in kit."""

import importlib.metadata
import zipfile
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.packing import write_whole, zip_bytes
from autograder.delivery.gradescope.bundle_settings import FILE_NAME, BundleSettings
from autograder.delivery.gradescope.results import NO_VERDICT, unjudged_json
from autograder.exercise.kit import PACKAGE
from autograder.exercise.kit_files import contents_by_path
from autograder.exercise.mistakes import read_mistakes, read_reference
from autograder.exercise.model import Exercise
from autograder.exercise.needed_packages import needed_packages, package_of
from autograder.exercise.tables import read_text
from autograder.results.gradebooks.number_format import check_bonus_worth

DISTRIBUTION = "card-game-autograder"
_SCRIPTS = ("setup.sh", "run_autograder")


def write_bundle(exercise: Exercise, settings: BundleSettings, out: Path) -> None:
    """Write the zip. After an error, `out` is left as it was."""
    check_bonus_worth(settings.bonus_worth)
    _check_target(out, exercise)
    read_reference(exercise)  # Report a faulty exercise now, and not after the upload.
    read_mistakes(exercise)
    content = zip_bytes(_files(exercise, settings), executable=_SCRIPTS)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(out, content)


def _check_target(out: Path, exercise: Exercise) -> None:
    if out.is_dir() or out.suffix.lower() != ".zip":
        raise UsageError(f"--out must name a .zip file, such as {exercise.name}.zip, not {out}.")
    # There it would be packed into the next zip or, with its solutions, into a handout.
    for folder in filter(None, (exercise.folder, exercise.solutions, PACKAGE)):
        if out.resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"--out must be outside {folder}.")
    try:
        with zipfile.ZipFile(out) as earlier:
            names = earlier.namelist()
    except (OSError, zipfile.BadZipFile):
        return
    if "run_autograder" not in names:
        raise UsageError(f"{out} exists and is not a Gradescope autograder. Choose another name.")


def _files(exercise: Exercise, settings: BundleSettings) -> dict[str, bytes]:
    texts = {name: read_text(Path(__file__).with_name(name)) for name in _SCRIPTS}
    texts[FILE_NAME] = settings.as_json()
    texts["requirements.txt"] = "".join(f"{line}\n" for line in _requirements(exercise))
    texts["unfinished.json"] = unjudged_json(exercise, settings, NO_VERDICT)
    files = {name: text.encode() for name, text in texts.items()}
    kit = f"{PACKAGE.name}/kit"
    package = contents_by_path(PACKAGE, f"{PACKAGE.name}/")
    files |= {name: body for name, body in package.items() if not name.startswith(f"{kit}/")}
    files |= contents_by_path(exercise.folder, f"{kit}/exercises/{exercise.name}/")
    assert exercise.solutions
    files |= contents_by_path(exercise.solutions, f"{kit}/solutions/{exercise.name}/")
    return files


def _requirements(exercise: Exercise) -> list[str]:
    lines = [line for line in _dependencies() if "extra ==" not in line]
    if exercise.solutions and (own := exercise.solutions / "requirements.txt").is_file():
        lines += read_text(own).splitlines()
    named, imports = set(map(package_of, lines)), exercise.notebook and exercise.notebook.imports
    needed = needed_packages(exercise.folder, exercise.solutions, also=imports or ())
    return lines + [each for each in needed if package_of(each) not in named]


def _dependencies() -> list[str]:
    try:
        return importlib.metadata.requires(DISTRIBUTION) or []
    except importlib.metadata.PackageNotFoundError:
        raise UsageError("The grader's dependencies are unknown. Install it with pip.") from None
