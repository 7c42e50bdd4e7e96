"""Tell whether a change to a thread can alter any link. Most replies cannot."""

from django.db.models import Exists, OuterRef

from issues.models import Event, Thread
from issues.transfer.records import digest
from kb.meaning.storing import unembedded
from kb.models import LinkGeneration
from kb.pipeline.reading import Reading

_FIELDS = (
    "title",
    "status",
    "private",
    "hidden",
    "space_id",
    "in_private_space",
    "accepted_post_id",
    "duplicate_of_id",
    "fixed_in",
)


def standing_of(reading: Reading) -> str:
    """Return a digest of all that links to and from a thread rest on."""
    thread = reading.thread
    causes = [
        (cause.text, cause.signature, cause.confidence, cause.category, cause.is_asked_about)
        for cause in reading.causes
    ]
    # Whatever else a person did left an event.
    last_event = thread.events.exclude(kind=Event.Kind.REPLIED).order_by("pk").values("pk").last()
    shared_with = [] if thread.is_public else sorted(thread.shared_with.values_list("pk"))
    return digest(
        [
            *(getattr(thread, name) for name in _FIELDS),
            reading.diagnosis.analyzer_version,
            reading.diagnosis.environment,
            reading.outcome.basis,
            sorted(reading.profile.vector.items()),
            causes,
            last_event,
            shared_with,
        ]
    )


def is_settled(thread: Thread, standing: str) -> bool:
    """Whether an earlier revision had this standing, and nobody has asked for that one again."""
    asked_again = thread.jobs.filter(revision__lte=OuterRef("settled_revision"))
    generation = LinkGeneration.objects.filter(thread=thread, settled_standing=standing)
    lacks_meaning = unembedded().filter(pk=thread.pk).exists()
    return not lacks_meaning and generation.filter(~Exists(asked_again)).exists()


def settle(thread: Thread, standing: str) -> None:
    """Record that the links which this standing affects have been seen to."""
    generation = LinkGeneration.objects.filter(thread=thread)
    generation.update(settled_standing=standing, settled_revision=thread.revision)
