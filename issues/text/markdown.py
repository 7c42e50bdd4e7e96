"""Markdown for prose, less every rule that would swallow characters an engineer typed."""

from collections.abc import Sequence
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_LOSSY_RULES = [
    "code",  # Logs and fences are split off before Markdown sees them.
    "fence",
    "entity",  # &lt;
    "escape",  # C:\work\_build
    "image",  # It would also make readers' browsers call another host.
    "lheading",  # A rule of dashes under any line.
    "reference",  # [Error]: timeout
]


def _literal_marks(state: StateInline, silent: bool) -> bool:
    """Keep `__init__`, `a*b*c` and `lib/*/*.so` from turning into emphasis."""
    source, start = state.src, state.pos
    mark = source[start]
    if mark not in "_*":
        return False
    end = start
    while end < state.posMax and source[end] == mark:
        end += 1
    before, after = source[start - 1 : start] if start else "", source[end : end + 1]
    inside_word = before.isascii() and before.isalnum() and after.isascii() and after.isalnum()
    if mark == "*" and not inside_word and before != "/" and after != "/":
        return False
    if not silent:
        state.pending += source[start:end]
    state.pos = end
    return True


def _numbered_as_typed(self: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    if number := tokens[index].info:
        tokens[index].attrSet("value", number)
    return self.renderToken(tokens, index, options, env)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("gfm-like", {"html": False, "breaks": True}).disable(_LOSSY_RULES)
    parser.inline.ruler.before("emphasis", "literal_marks", _literal_marks)
    parser.add_render_rule("list_item_open", _numbered_as_typed)
    if parser.linkify:
        # train.py and libfoo.so are files, though .py and .so are also countries.
        parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    return parser


_PARSER = _parser()
_CLEANER = nh3.Cleaner(
    attributes={"a": {"href", "title"}, "li": {"value"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="nofollow noopener noreferrer ugc",
)


def to_html(prose: str) -> str:
    return _CLEANER.clean(_PARSER.render(prose))
