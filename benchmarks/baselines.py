"""What two other ways of finding similar threads cost. Each only retrieves, and judges nothing."""

import re
import time

import psycopg
import tantivy

from benchmarks.driver import cpu_milliseconds_of
from benchmarks.history import History
from tests.support import services

_CANDIDATES = 130  # About as many as Dejalog compares.
_TS_RANK = """
    SELECT id FROM questions,
        CAST(replace(plainto_tsquery('english', %s)::text, '&', '|') AS tsquery) AS query
    WHERE words @@ query ORDER BY ts_rank(words, query) DESC LIMIT 5
"""


def ts_rank_milliseconds(history: History) -> float:
    with services.postgres() as url, psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE TABLE questions (id serial, words tsvector)")
        database.cursor().executemany(
            "INSERT INTO questions (words) VALUES (to_tsvector('english', %s))",
            [[text.replace("\0", "")] for text in _questions(history)],
        )
        database.execute("CREATE INDEX ON questions USING gin (words); ANALYZE questions")
        before = cpu_milliseconds_of(database.info.backend_pid)
        for paste in history.pastes:
            database.execute(_TS_RANK, [paste.replace("\0", "")])
        return (cpu_milliseconds_of(database.info.backend_pid) - before) / len(history.pastes)


def tantivy_milliseconds(history: History) -> float:
    index = tantivy.Index(tantivy.SchemaBuilder().add_text_field("text").build())
    writer = index.writer(num_threads=1)
    for text in _questions(history):
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    started = time.process_time()
    for paste in history.pastes:
        words = set(re.findall(r"[^\W_]+", paste.lower()))
        terms = [tantivy.Query.term_query(index.schema, "text", word) for word in words]
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
        index.searcher().search(query, _CANDIDATES, count=False)
    return 1_000 * (time.process_time() - started) / len(history.pastes)


def _questions(history: History) -> list[str]:
    return [f"{one.get('title', '')} {one['posts'][0]['text']}" for one in history.stored]
