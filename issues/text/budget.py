"""Keep the cost of a post's Markdown in proportion to its length.

A few characters of Markdown can ask for a great deal: a table pads every short row, and each `[`
starts a search. So all work is counted in steps, of which one is about the cost of a token.
Ordinary prose takes at most one step for five characters.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from issues.text.references import REFERENCE

MAX_MARKDOWN_CHARACTERS = 50_000

# Every character earns a step. The first ones earn more, so that a short post may be all markup.
_BASE_STEPS = 50
_OPENING_CHARACTERS = 500
_EXTRA_STEPS_PER_OPENING_CHARACTER = 2

_STEPS_PER_PARSE = 10
_STEPS_PER_LINE = 3
_STEPS_PER_LOOK_AHEAD = 3
_STEPS_PER_LINK = 20
_STEPS_PER_REFERENCE = 6
_STEPS_PER_INTERNATIONAL_HOST_CHARACTER = 4
_SCANNED_CHARACTERS_PER_STEP = 20
_HTML_CHARACTERS_PER_STEP = 12

_MAX_COLOURED_CHARACTERS = 8_000

_BASE_BLOCKS = 50
_CHARACTERS_PER_BLOCK = 40

_LINK_START = re.compile(
    r"(?:\]\((?:https?://)?|<[a-z][a-z0-9+.-]{1,31}:/{0,2}|//|mailto:)(?=([^\s/]{0,255}))", re.I
)
_FORMATTING_TAGS = {"a", "b", "strong", "i", "em", "u", "s", "strike", "small", "font"}


class OverBudgetError(Exception):
    pass


class Budget:
    """The steps that all the prose of one post may take."""

    def __init__(self, text: str) -> None:
        self._characters = MAX_MARKDOWN_CHARACTERS
        self._coloured_characters = _MAX_COLOURED_CHARACTERS
        extra_steps = _EXTRA_STEPS_PER_OPENING_CHARACTER * min(len(text), _OPENING_CHARACTERS)
        self._steps = _BASE_STEPS + extra_steps + min(len(text), MAX_MARKDOWN_CHARACTERS)

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise OverBudgetError

    def affords_colours(self, characters: int) -> bool:
        """Pay for highlighting some code, if enough is left."""
        if characters > self._coloured_characters:
            return False
        self._coloured_characters -= characters
        return True

    def spend_on_source(self, source: str) -> None:
        """Pay in advance for links, whose cost arises where no rule can count it."""
        if len(source) > self._characters:
            raise OverBudgetError
        self._characters -= len(source)
        self.spend(_STEPS_PER_PARSE + _STEPS_PER_LINE * source.count("\n"))
        self.spend(_STEPS_PER_REFERENCE * len(REFERENCE.findall(source)))
        for word in source.split():
            for host in _LINK_START.findall(word):
                # The search for a link's end may read the whole word.
                self.spend(_STEPS_PER_LINK + len(word) // _SCANNED_CHARACTERS_PER_STEP)
                if not host.isascii():
                    self.spend(_STEPS_PER_INTERNATIONAL_HOST_CHARACTER * len(host))

    def spend_on_html(self, html: str, tokens: list[Token]) -> None:
        """Pay for the HTML as it will be once sanitised."""
        self.spend((len(html) + _reopened_length(tokens)) // _HTML_CHARACTERS_PER_STEP)


def has_too_many_blocks(text: str, blocks: int) -> bool:
    """Whether a text has more blocks than its length pays for. Each costs about a long line."""
    return blocks > _BASE_BLOCKS + len(text) // _CHARACTERS_PER_BLOCK


def count_steps(parser: MarkdownIt) -> None:
    """Make the parser spend `env["budget"]` as it goes."""
    parser.inline.ruler.before("text", "count_steps", _count_inline_step)
    # These chains are asked about every line of a paragraph, table, quotation or list.
    parser.block.ruler.before(
        "table", "count_steps", _count_block_step, {"alt": ["paragraph", "blockquote", "list"]}
    )


def _count_inline_step(state: StateInline, silent: bool) -> bool:
    state.env["budget"].spend(_STEPS_PER_LOOK_AHEAD if silent else 1)
    return False


def _count_block_step(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    new_tokens = len(state.tokens) - state.env.get("counted_tokens", 0)
    state.env["counted_tokens"] = len(state.tokens)
    state.env["budget"].spend(1 + new_tokens)
    return False


def _reopened_length(tokens: list[Token]) -> int:
    """Return the most characters that the sanitiser can add.

    As browsers do, it repeats an open `<a>` or `<b>` in each new element.
    """
    open_tags: defaultdict[str, list[int]] = defaultdict(list)
    open_length = 0
    total = 0
    for token in _flattened(tokens):
        if token.nesting == 1:
            total += open_length
        if token.tag not in _FORMATTING_TAGS:
            continue
        if token.nesting == 1:
            attributes_length = sum(len(str(value)) for value in token.attrs.values())
            length = len(f"<{token.tag}></{token.tag}>") + attributes_length
            open_tags[token.tag].append(length)
            open_length += length
        elif token.nesting == -1 and open_tags[token.tag]:
            open_length -= open_tags[token.tag].pop()
    return total


def _flattened(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from token.children or ()
