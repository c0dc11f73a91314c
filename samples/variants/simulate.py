#!/usr/bin/env python3
"""Writes a random reference, three samples' paired reads, and the variants that were planted in them, into data/."""

import gzip
import random
from pathlib import Path

SAMPLES = ("ann", "ben", "cho")
BASES = "ACGT"
COMPLEMENT = str.maketrans(BASES, "TGCA")
REFERENCE_LENGTH = 12_000
VARIANT_SPACING = 400
READ_LENGTH = 100
PAIRS_PER_COPY = 1_200  # 20-fold cover of each of a sample's two copies
ERROR_RATE = 0.002
QUALITY = "<" * READ_LENGTH  # Phred 27, which is that rate
DATA = Path("data")


def other_base(base: str, dice: random.Random) -> str:
    return dice.choice(BASES.replace(base, ""))


def misread(bases: str, dice: random.Random) -> str:
    return "".join(other_base(base, dice) if dice.random() < ERROR_RATE else base for base in bases)


def write_reads(sample: str, copies: list[list[str]], dice: random.Random) -> None:
    forward, reverse = [], []
    for copy in map("".join, copies):
        for _ in range(PAIRS_PER_COPY):
            length = round(dice.gauss(300, 20))
            start = dice.randrange(len(copy) - length)
            fragment = copy[start : start + length]
            forward.append(misread(fragment[:READ_LENGTH], dice))
            reverse.append(misread(fragment[-READ_LENGTH:].translate(COMPLEMENT)[::-1], dice))
    for end, reads in enumerate((forward, reverse), 1):
        text = "".join(f"@{sample}.{number}\n{read}\n+\n{QUALITY}\n" for number, read in enumerate(reads))
        (DATA / f"{sample}_{end}.fq.gz").write_bytes(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def main() -> None:
    dice = random.Random(1)
    reference = dice.choices(BASES, k=REFERENCE_LENGTH)
    genomes = {sample: [reference.copy(), reference.copy()] for sample in SAMPLES}
    planted = []
    for index in range(VARIANT_SPACING, REFERENCE_LENGTH - VARIANT_SPACING, VARIANT_SPACING):
        variant = other_base(reference[index], dice)
        # How many of each sample's two copies have it. Some sample does.
        counts = dice.sample([0, 0, 1, 1, 2], len(SAMPLES))
        for sample, count in zip(SAMPLES, counts):
            for copy in genomes[sample][:count]:
                copy[index] = variant
        genotypes = " ".join(("0/0", "0/1", "1/1")[count] for count in counts)
        planted.append(f"{index + 1} {reference[index]} {variant} {genotypes}\n")
    DATA.mkdir(exist_ok=True)
    (DATA / "reference.fa").write_text(">chr1\n" + "".join(reference) + "\n")
    (DATA / "samples.txt").write_text("\n".join(SAMPLES) + "\n")
    (DATA / "planted.txt").write_text("".join(planted))
    for sample, copies in genomes.items():
        write_reads(sample, copies, dice)


if __name__ == "__main__":
    main()
