"""Asks real Go. See README.md in this folder."""

import json
import re
from random import Random

import click

from tests.gotemplate.generators import GENERATORS
from tests.gotemplate.oracle import answers_of_go, fixture_files, our_answer, read_cases

# Go has no limits, and would run out of memory. A negative chunk size works in Go for some lengths, by accident.
ON_PURPOSE = re.compile("limit|the size must be at least 1")


@click.group()
def main():
    """RECORDER is the program built from the folder `recorder`."""


@main.command()
@click.argument("recorder")
def fixtures(recorder):
    """Write Go's answer into every case of the fixtures."""
    for path in fixture_files():
        sources = [case["template"] for case in read_cases(path)]
        answers = zip(sources, answers_of_go(recorder, sources), strict=True)
        lines = [json.dumps({"template": source, **answer}) + "\n" for source, answer in answers]
        path.write_text("".join(lines))


@main.command()
@click.argument("recorder")
@click.option("--seed", default=0, show_default=True)
@click.option("--count", default=10_000, show_default=True, help="Templates from each generator.")
def fuzz(recorder, seed, count):
    """Print the random templates for which Go's answer is not ours."""
    for generate in GENERATORS:
        random = Random(seed)
        ours = {source: our_answer(source) for source in (generate(random) for _ in range(count))}
        sources = [source for source, (_, message) in ours.items() if not ON_PURPOSE.search(message)]
        differences = 0
        for source, theirs in zip(sources, answers_of_go(recorder, sources), strict=True):
            answer, message = ours[source]
            if answer != theirs or "internal error" in message:
                differences += 1
                click.echo(f"{source!r}\n    Go:   {theirs}\n    ours: {answer} {message}")
        click.echo(f"== {generate.__name__}: {differences} of {len(sources)} differ")


if __name__ == "__main__":
    main()
