"""What is failing now, for the home page."""

from collections import Counter

from issues.access import Viewer
from kb.failures.sightings import RUNS_FAILURE, Sightings
from kb.failures.summaries import Summary, summaries_of

# Counted back by number, not by date, so that a quiet or newly imported site has an answer too.
_LATEST = 100
_MAX_CANDIDATES = 30


def failing_now(viewer: Viewer, limit: int) -> list[Summary]:
    """Return the failures of the latest threads and runs that have struck more than once."""
    sightings = Sightings.visible_to(viewer)
    threads = sightings.members.order_by("-thread__created_at").values_list("failure", flat=True)
    runs = sightings.runs.order_by("-pk").values_list(RUNS_FAILURE, flat=True)
    counts = Counter([*threads[:_LATEST], *runs[:_LATEST]])
    commonest = [pk for pk, _count in counts.most_common(_MAX_CANDIDATES)]
    summaries = summaries_of(commonest, sightings)
    return [one for one in summaries if one.threads > 1 or one.runs > 1][:limit]
