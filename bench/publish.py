"""Writes a table from the standard input into a page of the manual."""

import argparse
import sys
from pathlib import Path


def publish(page: Path, sections: dict[str, str]) -> None:
    """Replaces what stands between <!-- NAME --> and <!-- end -->."""
    text = page.read_text()
    for name, section in sections.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        text = before + start + section + rest[rest.index("<!-- end -->"):]
    page.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("name", help="that of the table's place in the page")
    arguments = parser.parse_args()
    publish(arguments.page, {arguments.name: sys.stdin.read()})


if __name__ == "__main__":
    main()
