"""Genotype files."""

import gzip
import zlib
from collections.abc import Iterator
from itertools import compress, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from aco_plugins.api import AcoError, Fraction, Reader
from aco_plugins.problems.epistasis.instance import BLOCK, Genotypes, assemble, pack
from aco_plugins.settings import Settings

PLINK = (".bed", ".bim", ".fam")
LABELS = ("class", "target", "phenotype", "status", "case")
MISSING = ("NA", "N/A", "NaN", "nan", "na", "?", ".", "", "-9", "-1")
WORDS = {"case": "1", "control": "0"}
CALLS = dict.fromkeys(MISSING, -1) | {
    f"{call}{end}": call for call in range(3) for end in ("", ".0")
}
INVALID = 9


class Searched(Settings):
    order: int = Field(2, ge=2, le=3)
    """How many SNPs make a set."""
    min_maf: Fraction = Field(0.01, ge=0, le=0.5)
    """SNPs whose minor allele is rarer than this are left out."""


class GenotypeFile(Reader, Searched):
    """PLINK's .bed, .bim and .fam, or a table of 0, 1 and 2 as GAMETES writes it, also as .gz."""

    def companions(self, path: Path) -> list[Path]:
        return [path.with_suffix(end) for end in PLINK] if path.suffix in PLINK else []

    def read(self, path: Path) -> Genotypes:
        return self._plink(path) if path.suffix in PLINK else self._table(path)

    def _plink(self, path: Path) -> Genotypes:
        from bed_reader import open_bed

        for file in self.companions(path):
            if not file.is_file():
                raise AcoError(f"{file.name} is missing beside it.")
        try:
            phenotypes = _fields(path.with_suffix(".fam"), 5)[0]
            chromosomes, names, positions = _fields(path.with_suffix(".bim"), 0, 1, 3)
            labels = {
                "names": names,
                "chromosomes": chromosomes,
                "positions": positions.astype(int),
            }
            with open_bed(
                path.with_suffix(".bed"), len(phenotypes), len(names), num_threads=1
            ) as bed:
                blocks = (
                    bed.read(np.s_[:, first : first + BLOCK], dtype="int8").T
                    for first in range(0, len(names), BLOCK)
                )
                bits, case_words = pack(blocks, len(names), *_groups(phenotypes, plink=True))
        except AcoError:
            raise
        except (ValueError, IndexError) as error:
            raise AcoError(
                f"the .bed, .bim and .fam are damaged, or not of one set: {error}"
            ) from None
        return assemble(bits, case_words, self.order, self.min_maf, **labels)

    def _table(self, path: Path) -> Genotypes:
        rows = _rows(path)
        header = next(rows, (0, []))[1]
        names = list(filter(None, header))  # a column without a name is a row number or a stray
        if len(names) < 3 or all(name in CALLS for name in names):
            raise AcoError("its first line should name the SNPs, and then the phenotype.")
        label = next((at for at, name in enumerate(names) if name.lower() in LABELS), -1)
        snps, people, phenotypes = names.copy(), [], []
        del snps[label]
        for line, cells in rows:
            if len(cells) != len(header):
                raise AcoError(
                    f"line {line} has {len(cells)} fields, but the header has {len(header)}."
                )
            cells = list(compress(cells, header))
            phenotypes.append(cells.pop(label))
            people.append(np.fromiter(map(CALLS.get, cells, repeat(INVALID)), np.int8))
            for at in np.flatnonzero(people[-1] == INVALID)[:1]:
                raise AcoError(
                    f"line {line}: {snps[at][:30]} is '{cells[at][:30]}', not 0, 1, 2 or NA."
                )
        groups, calls = _groups(phenotypes, plink=False), np.array(people).T
        blocks = (calls[first : first + BLOCK] for first in range(0, len(snps), BLOCK))
        bits, case_words = pack(blocks, len(snps), *groups)
        return assemble(bits, case_words, self.order, self.min_maf, names=np.array(snps))


def _fields(path: Path, *columns: int) -> list[Any]:
    """Columns of a .bim or .fam, split at any white space as PLINK does and bed-reader does not."""
    table = np.loadtxt(path, object, None, usecols=columns, ndmin=2, encoding="utf-8-sig")
    return [column.astype(str) for column in table.T]


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that has any, from the header on. A title above it is passed over."""
    separator: str | None = None
    try:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            for line, text in enumerate(file, 1):
                likely = separator or max("\t,;", key=text.count)
                likely = likely if likely in text or separator else " "
                cells = text.split() if likely == " " else text.rstrip("\n").split(likely)
                if '"' in text or " " in text:
                    cells = [cell.strip(' "') for cell in cells]
                filled = len(cells) - cells.count("")
                if filled >= (1 if separator else 3):
                    separator = likely
                    yield line, cells
    except (EOFError, zlib.error) as error:
        raise AcoError(f"its compression is damaged: {error}.") from None


def _groups(phenotypes: Any, plink: bool) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Who is a case and who a control. The rest have no phenotype."""
    spellings, which = np.unique(np.asarray(phenotypes, str), return_inverse=True)
    numbers = []
    for word in spellings.tolist():
        try:
            numbers.append(np.nan if word in MISSING else float(WORDS.get(word.lower(), word)))
        except ValueError:
            raise AcoError(
                f"the phenotype '{word[:30]}' is neither a number nor case or control."
            ) from None
    values = np.array(numbers)[which]
    present = set(values[~np.isnan(values)].tolist())
    if plink and 2 in present:  # 0 then means unknown
        present.discard(0)
    if len(present) < 2:
        raise AcoError("its phenotype has one class or none, and it needs cases and controls.")
    if present not in ({0, 1}, {1, 2}):
        examples = ", ".join(f"{value:g}" for value in sorted(present)[:4])
        raise AcoError(
            f"its phenotype takes {len(present):,} values, such as {examples}. It must be case or "
            "control, as 2 and 1 or as 1 and 0: quantitative traits are not supported."
        )
    return values == max(present), values == min(present)
