"""The tracker: people, threads and posts. It imports nothing from `kb`."""
