from issues.transfer.sources.gitlab import issues
from kb.management.importer import RepositoryCommand


class Command(RepositoryCommand):
    help = (
        "Load a GitLab project's issues, or what changed since the last run. "
        "A token goes in GITLAB_TOKEN."
    )
    service = issues
    service_name = "gitlab"
    token_variable = "GITLAB_TOKEN"  # noqa: S105
    has_subgroups = True
