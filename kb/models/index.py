"""The index. As plain tables it works on both databases, and commits with the data."""

from django.db import models

from issues.models import Thread


class Term(models.Model):
    hash = models.BigIntegerField(primary_key=True)
    threads = models.IntegerField()  # How many threads of one scope hold this term, or this line.

    def __str__(self) -> str:
        return str(self.hash)


class TermChange(models.Model):
    """Counts that are still to be added to `Term`, so that no writer waits on a common term."""

    steps = models.BinaryField()

    def __str__(self) -> str:
        return f"term change {self.pk}"


class Posting(models.Model):
    pk = models.CompositePrimaryKey("term", "thread_id")
    term = models.BigIntegerField()
    # A thread's postings are found through its IndexEntry, which spares this large table a second
    # index.
    thread = models.ForeignKey(
        Thread, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    weight = models.SmallIntegerField()  # 0 for a term that only search uses.

    def __str__(self) -> str:
        return f"{self.term} in thread {self.thread_id}"


class IndexEntry(models.Model):
    """One thread's terms, packed."""

    thread = models.OneToOneField(Thread, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.IntegerField(default=0)  # Drawn at random whenever it is stored.
    scopes = models.JSONField(default=list)  # In which its terms are counted.
    vector = models.BinaryField(default=bytes)
    search_only = models.BinaryField(default=bytes)
    pairs = models.BinaryField(default=bytes)
    lines = models.BinaryField(default=bytes)

    def __str__(self) -> str:
        return f"index entry of thread {self.thread_id}"
