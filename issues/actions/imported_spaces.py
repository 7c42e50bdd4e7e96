"""Find the space that an imported thread names, or make it from an export's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from issues.actions.labels import store_label
from issues.actions.spaces import new_space, set_up_general
from issues.errors import RefusalError
from issues.models import Space
from issues.transfer.records import ThreadRecord


@dataclass
class Spaces:
    is_dry: bool
    _by_slug: dict[str, Space] = field(default_factory=dict)

    def id_for(self, record: ThreadRecord) -> int | None:
        if not record.space:
            return None
        if record.space not in self._by_slug:
            self._by_slug[record.space] = self._found_or_made(record.space, record.space_settings)
        space = self._by_slug[record.space]
        if record.space_settings and record.space_settings["private"] and not space.private:
            raise RefusalError(f"It is from a private space, but {space.slug!r} is public here.")
        return space.pk

    @transaction.atomic
    def _found_or_made(self, slug: str, settings: Mapping[str, Any] | None) -> Space:
        space = Space.objects.filter(slug=slug).first()
        if settings is None:
            if space is None:
                raise RefusalError(f"There is no space {slug!r}. An admin must make it first.")
            return space
        if space is None:
            space = new_space(slug, settings)
        elif space.is_untouched_general() and not (settings["private"] or space.threads.exists()):
            set_up_general(space, settings)
        else:
            return space
        for label in settings["labels"]:
            store_label(space, **label)
        transaction.set_rollback(self.is_dry)
        return space
