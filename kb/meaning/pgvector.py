"""An index of the vectors, where PostgreSQL has pgvector.

It is an index on an expression. So the table, its migrations and backups are the same everywhere.
"""

import logging

from django.db import DatabaseError, connection, transaction

from kb.meaning.encoders import Vector

logger = logging.getLogger(__name__)

_MAX_DIMENSIONS = 2_000  # pgvector's limit for an index.
_LOOKED_AT = 400
_FUNCTION = """
    CREATE OR REPLACE FUNCTION dejalog_vector(bytes bytea) RETURNS real[]
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
        SELECT array_agg(((get_byte(bytes, place) # 128) - 128)::real ORDER BY place)
        FROM generate_series(0, length(bytes) - 1) place
    $$
"""


def prepare(size: int) -> None:
    """Index the vectors of this size, unless that is done or cannot be."""
    if connection.vendor != "postgresql" or size > _MAX_DIMENSIONS or is_indexed(size):
        return
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
            if cursor.fetchone():
                cursor.execute("SET LOCAL statement_timeout = 0")
                cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
                cursor.execute(_FUNCTION)
                cursor.execute(
                    f"CREATE INDEX IF NOT EXISTS {_index_name(size)} ON kb_embedding USING hnsw "
                    f"(({_expression(size)}) vector_cosine_ops) WHERE length(vector) = {size:d}"
                )
    except DatabaseError as error:
        logger.info("Vectors are scanned, since pgvector cannot be set up: %s", error)


def is_indexed(size: int) -> bool:
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s) IS NOT NULL", [_index_name(size)])
        return bool(cursor.fetchone()[0])


@transaction.atomic
def nearest_ids(vector: Vector) -> list[int]:
    """Return a few hundred threads of the whole site. The caller checks who may see them."""
    size = len(vector)
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL hnsw.ef_search = {_LOOKED_AT}")
        cursor.execute(
            f"SELECT thread_id FROM kb_embedding WHERE length(vector) = {size:d} "  # noqa: S608
            f"ORDER BY {_expression(size)} <=> %s::vector LIMIT {_LOOKED_AT}",
            [str(vector.tolist())],
        )
        return [pk for (pk,) in cursor.fetchall()]


def _expression(size: int) -> str:
    return f"dejalog_vector(vector)::vector({size:d})"


def _index_name(size: int) -> str:
    return f"kb_embedding_nearest_{size:d}"
