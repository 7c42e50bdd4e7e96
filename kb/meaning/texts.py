"""Choose the words that stand for a report's meaning."""

from issues.text.issue_forms import answers_in, is_form
from issues.text.plain import plain_text
from issues.text.split import split

READ_CHARACTERS = 4_000
_MAX_PROSE_CHARACTERS = 400


def opening_of(title: str, text: str) -> str:
    """Return the title and the first prose. Logs are left to the words, which match them better."""
    head = text[:READ_CHARACTERS]
    if is_form(head):
        head = "\n".join(answers_in(head))
    prose = "\n".join(line for block in split(head) if not block.is_log for line in block.lines)
    opening = plain_text(prose)[:_MAX_PROSE_CHARACTERS]
    return opening if title in opening else f"{title}\n{opening}".strip()
