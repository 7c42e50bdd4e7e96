from copy import copy, deepcopy
from typing import Any, TypeVar

from django.db.models import Model
from rest_framework import serializers

Row = TypeVar("Row", bound=Model)

_prototypes: dict[type, dict[str, Any]] = {}


class OftenNested(serializers.ModelSerializer[Row]):
    # Works its fields out from the model once. A reply of `match/` holds a dozen of these.

    def get_fields(self) -> dict[str, Any]:
        kind = type(self)
        if kind not in _prototypes:
            _prototypes[kind] = super().get_fields()
        # A field with a child must be built again, since the child knows its parent.
        return {
            name: deepcopy(field) if hasattr(field, "child") else copy(field)
            for name, field in _prototypes[kind].items()
        }
