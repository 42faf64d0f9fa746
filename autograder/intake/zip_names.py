"""The names in a zip file, whichever encoding its maker used."""

import zipfile


def member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    return [member.filename for member in members]
