"""A finished part of a report. Plain data, so that a page is put together without pandas."""

from typing import TypedDict


class TableView(TypedDict):
    file: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    more: int
    """How many rows are only in the file."""
    folded: bool


class FigureView(TypedDict):
    file: str
    caption: str


class Section(TypedDict):
    name: str
    title: str
    sentences: list[str]
    cautions: list[str]
    tables: list[TableView]
    figures: list[FigureView]
    files: list[str]
    """All that it wrote, relative to the report."""


def new_section(name: str, title: str) -> Section:
    return Section(
        name=name, title=title, sentences=[], cautions=[], tables=[], figures=[], files=[]
    )


def joined(first: Section, second: Section) -> Section:
    """An analysis together with its next stage."""
    return first | {
        "sentences": first["sentences"] + second["sentences"],
        "tables": first["tables"] + second["tables"],
        "cautions": first["cautions"] + second["cautions"],
        "figures": first["figures"] + second["figures"],
        "files": first["files"] + second["files"],
    }
