"""Answer where people are: at a connected source, in a chat, and in a CI job."""
