"""Fill in missing vectors from a command, with a progress bar."""

from tqdm import tqdm

from kb.meaning import storing
from kb.meaning.asking import last_fault
from kb.pipeline.embedding import catch_up


def fill_with_progress(*, is_quiet: bool = False) -> str:
    """Return why some threads are still without a vector, or "" if none is."""
    total = storing.unembedded().count()
    with tqdm(total=total, desc="Meaning", unit=" threads", disable=is_quiet or not total) as bar:
        for count in catch_up():
            bar.update(count)
    if (left := storing.unembedded().count()) and last_fault():
        return f"Threads that cannot be found by meaning yet: {left}. {last_fault()}"
    return ""
