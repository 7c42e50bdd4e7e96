"""Measure a whole site, and print a Markdown table: `make bench-site`.

With --threads it measures a real tracker. Otherwise it makes up two, and uses both databases.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

import psycopg

from benchmarks import baselines, history, measures
from benchmarks.corpus import Corpus
from benchmarks.driver import run, serving, site_in
from benchmarks.measures import Rows
from tests.support import services

# A restore leaves each term's postings side by side. A site that grew has them thread by thread.
_AS_IF_GROWN = """
    CREATE TEMPORARY TABLE postings AS SELECT * FROM kb_posting;
    TRUNCATE kb_posting;
    INSERT INTO kb_posting SELECT * FROM postings ORDER BY thread_id;
    DROP TABLE postings
"""


def built(folder: Path, corpus: Corpus, size: int) -> Any:
    """Build a site on SQLite and its backup, unless the folder has them already."""
    site = site_in(folder / str(size))
    if not (site.folder / "backup.zip").exists():
        with (site.folder / "threads.jsonl").open("w") as file:
            file.writelines(
                json.dumps(thread, default=str) + "\n" for thread in corpus.threads(range(size))
            )
        run(site, "import_threads", "threads.jsonl")
        run(site, "backup", "backup.zip")
    return site


def on_either(site: Any, corpus: Corpus, size: int, disk_bytes: int) -> Rows:
    yield "Disk per thread, KB", f"{disk_bytes / size / 1024:.1f}"
    with serving(site) as server:
        yield from measures.requests_and_pages(server, corpus, size)
        yield from measures.match_command(site, server, corpus)
        yield from measures.post_to_link(server, corpus)


def on_sqlite(site: Any, corpus: Corpus, size: int, is_largest: bool) -> Rows:
    yield from on_either(site, corpus, size, (site.folder / "data/dejalog.sqlite3").stat().st_size)
    if is_largest:
        yield from measures.large_attachment(site, corpus)


def on_postgresql(source: Any, corpus: Corpus, size: int, is_largest: bool) -> Rows:
    with services.postgres(durable=True) as url:
        site = site_in(source.folder / "postgresql", DATABASE_URL=url)
        run(site, "restore", source.folder / "backup.zip")
        with psycopg.connect(url, autocommit=True) as database:
            database.execute(_AS_IF_GROWN)
            database.execute("VACUUM ANALYZE")
            (disk_bytes,) = database.execute(
                "SELECT pg_database_size(current_database())"
            ).fetchone() or [0]
        yield from on_either(site, corpus, size, disk_bytes)
        if is_largest:
            yield from chain(measures.ts_rank(url, corpus), measures.worker_throughput(site, url))
        shutil.rmtree(site.folder)


def on_real_threads(file: Path, against: Path | None, folder: Path) -> None:
    commands = {"this": Path(sys.executable).with_name("dejalog")}
    commands |= {"other": against.absolute()} if against else {}
    threads = history.History.read(file)
    figures = history.compare(threads, folder, commands)
    figures["this"]["`ts_rank`, the query alone"] = baselines.ts_rank_milliseconds(threads)
    figures["this"]["Tantivy, the query alone"] = baselines.tantivy_milliseconds(threads)
    rows = []
    for name, own in figures["this"].items():
        other = figures.get("other", {}).get(name)
        rows.append(
            [name, f"{own:.0f}", *([f"{other:.0f}", f"{other / own:.1f}"] if other else [])]
        )
    beside = ["The other", "Times as fast"] if against else []
    print_table(["Server CPU, mean milliseconds", "This version", *beside], rows)


def on_made_up_threads(sizes: list[int], folder: Path) -> None:
    corpus = Corpus()
    figures: dict[str, dict[str, str]] = defaultdict(dict)
    columns = []
    sites = {size: built(folder, corpus, size) for size in sizes}
    for database, measure in (("SQLite", on_sqlite), ("PostgreSQL", on_postgresql)):
        for size, site in sites.items():
            columns.append(f"{database}, {size:,}")
            for name, figure in measure(site, corpus, size, size == max(sites)):
                figures[name][columns[-1]] = figure
                print(f"{columns[-1]}: {name}: {figure}", file=sys.stderr)
    rows = [[name, *(found.get(one, "") for one in columns)] for name, found in figures.items()]
    print_table(["Milliseconds, median / p95", *columns], rows)


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument(
        "--keep",
        type=Path,
        help="a folder for the built sites, so that the next run need not build them",
    )
    parser.add_argument("--threads", type=Path, help="a tracker in the import format")
    parser.add_argument("--against", type=Path, help="another version's `dejalog`, with --threads")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="dejalog-benchmark-") as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        if options.threads:
            on_real_threads(options.threads, options.against, folder)
        else:
            on_made_up_threads(options.sizes, folder)


if __name__ == "__main__":
    main()
