"""Gitee's issues."""
