from issues.transfer.sources.github import discussions
from kb.management.importer import RepositoryCommand


class Command(RepositoryCommand):
    help = (
        "Load a GitHub repository's discussions, or what changed since the last run. "
        "A token must be in GITHUB_TOKEN."
    )
    service = discussions
    service_name = "github"
    token_variable = "GITHUB_TOKEN"  # noqa: S105
    source_suffix = "/discussions"
