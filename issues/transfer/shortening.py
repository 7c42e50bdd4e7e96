"""Shorten the fields that other systems allow to be longer, and keep the rest in the question."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO

from django.conf import settings

from issues import limits
from issues.models.spaces import LABEL_LENGTH
from issues.models.threads import URL_LENGTH
from issues.text import summary
from issues.text.masks import Masker
from issues.transfer.records import FileRecord, PostRecord


@dataclass
class Shortener:
    """Shortens the fields of one thread, and remembers their full text."""

    masker: Masker
    warnings: list[str] = field(default_factory=list)
    _full_texts: list[str] = field(default_factory=list)

    def line(self, name: str, text: str, limit: int) -> str:
        # Masking comes first, because half a secret is no longer recognised.
        return self._shortened(name, self._masked(text), limit)

    def person(self, name: str, limit: int) -> str:
        return name if len(name) <= limit else self.line("name", name, limit)

    def url(self, url: str) -> str:
        if len(url) <= URL_LENGTH:
            return url
        self._remember(
            f"The address has over {URL_LENGTH} characters.", f"Original: {self._masked(url)}"
        )
        return ""

    def labels(self, labels: Iterable[str]) -> list[str]:
        shortened = [
            self.line("label", label, LABEL_LENGTH).lower()[:LABEL_LENGTH] for label in labels
        ]
        names = [name for name in dict.fromkeys(shortened) if name]
        if surplus := names[limits.MAX_LABELS :]:
            self._remember(
                f"There are over {limits.MAX_LABELS} labels.", f"More labels: {', '.join(surplus)}"
            )
        return sorted(names[: limits.MAX_LABELS])

    def with_full_texts(self, question: PostRecord) -> PostRecord:
        if not self._full_texts:
            return question
        # Above the question, where a code block that was left open cannot swallow them.
        full_texts = "\n\n".join(self._full_texts)
        text = f"{full_texts}\n\n{question.text}" if question.text else full_texts
        if limits.fits_in_a_post(text):
            return replace(question, text=text)
        file = FileRecord("shortened.txt", partial(BytesIO, full_texts.encode()))
        return replace(question, attachments=[*question.attachments, file])

    def _masked(self, text: str) -> str:
        if not text:
            return ""
        return limits.clean_line(text, "text", settings.MAX_ATTACHMENT_BYTES, self.masker)

    def _shortened(self, name: str, text: str, limit: int) -> str:
        if len(text) <= limit:
            return text
        self._remember(f"The {name} was shortened to {limit} characters.", f"Full {name}: {text}")
        return summary.shorten(text, limit)

    def _remember(self, warning: str, full_text: str) -> None:
        if full_text not in self._full_texts:
            self._full_texts.append(full_text)
            self.warnings.append(f"{warning} The question keeps the full text.")
