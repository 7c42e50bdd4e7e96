from issues.transfer.sources.github import issues
from kb.management.importer import RepositoryCommand


class Command(RepositoryCommand):
    help = (
        "Load a GitHub repository's issues, or what changed since the last run. "
        "A token goes in GITHUB_TOKEN."
    )
    service = issues
    service_name = "github"
    token_variable = "GITHUB_TOKEN"  # noqa: S105
