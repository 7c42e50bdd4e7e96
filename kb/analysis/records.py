"""Turn a report's lines into records: a logger's prefix, a message, and what each shows."""

from collections.abc import Iterator
from typing import NamedTuple

from issues.text.shapes import Shape, shape_of
from kb.analysis.cues import ERROR_FORMS, SPECIFIC, Cue
from kb.analysis.grammar import Grammar
from kb.analysis.parts import Parts
from kb.analysis.quotations import (
    marked_quotations,
    split_at_remark,
    unmarked_quotations,
    without_speech,
)
from kb.analysis.stamps import learn_stamps
from kb.analysis.unflatten import is_flat, unflattened

_MIN_WORDS = 3
_MAX_SENTENCE_CHARACTERS = 2_000
_SPOKEN = (Shape.PROSE, Shape.CHINESE)
_TROUBLE = {*ERROR_FORMS, *SPECIFIC, Cue.FAILURE}


class Record(NamedTuple):
    prefix: bytes
    message: bytes
    cues: tuple[Cue, ...]

    def with_cues(self, *cues: Cue) -> "Record":
        return Record(self.prefix, self.message, (*self.cues, *cues))


class RecordReader:
    def __init__(self, lines: list[tuple[int, str]], grammar: Grammar, parts: Parts) -> None:
        self.lines = lines
        self.grammar = grammar
        self.parts = parts
        self.is_flat = is_flat(lines)
        self.stamp = learn_stamps([line.encode() for _number, line in lines])
        self.known: dict[bytes, Record] = {}

    def read(self) -> Iterator[tuple[int, Record]]:
        """Yield each record with the number of its line."""
        for index, (number, line) in enumerate(self.lines):
            if index in self.parts.prose:
                records = self._in_prose(line)
            else:
                records = self._in_log(line, is_fenced=index in self.parts.fenced)
            for record in records:
                yield number, record

    def _in_log(self, line: str, *, is_fenced: bool) -> Iterator[Record]:
        for piece in self._pieces_of_log(line):
            record = self._parse(piece)
            if is_fenced:
                record = record.with_cues(Cue.FENCED)
            # Nobody has said that an unfenced line is a log, so Chinese there may be a person's.
            spoken = (Shape.PROSE,) if is_fenced or self.parts.prose else _SPOKEN
            if _may_be_speech(record) and shape_of(piece.decode(errors="ignore")) in spoken:
                record = record.with_cues(Cue.PROSE)
            yield record

    def _pieces_of_log(self, line: str) -> list[bytes]:
        pieces = unflattened(line, self.grammar, is_flat=self.is_flat)
        if len(pieces) == 1:
            return pieces
        # The line breaks that were lost include those between the log and the talk about it.
        return [part for piece in pieces for part in self._split_at_remark(piece)]

    def _split_at_remark(self, piece: bytes) -> list[bytes]:
        if piece.isascii():
            return [piece]
        prefix = piece[: self._prefix_length(piece)].decode(errors="ignore")
        parts = split_at_remark(piece.decode(errors="ignore"), message_start=len(prefix))
        return [part.encode() for part in parts]

    def _in_prose(self, line: str) -> Iterator[Record]:
        whole = self._parse(line.encode())
        if Cue.TEMPLATE in whole.cues:
            yield whole.with_cues(Cue.PROSE)
        elif quoted := self._marked_errors(line[:_MAX_SENTENCE_CHARACTERS]):
            yield whole.with_cues(Cue.PROSE)
            yield from quoted
        else:
            for piece in unflattened(line, self.grammar, is_flat=self.is_flat):
                yield from self._in_sentence(piece.decode(errors="ignore"))

    def _marked_errors(self, line: str) -> list[Record]:
        # Programs put quotation marks in their own messages.
        is_a_message = shape_of(line) is Shape.UNSURE and ": " in line.partition("'")[0]
        return (
            [] if is_a_message and '"' not in line else self._errors_among(marked_quotations(line))
        )

    def _in_sentence(self, sentence: str) -> Iterator[Record]:
        record = self._parse(sentence.encode())
        shape = shape_of(sentence)
        is_spoken = shape in _SPOKEN or (sentence.isascii() and _may_be_speech(record))
        if record.prefix or shape is Shape.LOG:
            yield self._parse(without_speech(sentence).encode()).with_cues(Cue.IN_PROSE)
        elif is_spoken or Cue.MARKUP in record.cues:
            yield record.with_cues(Cue.PROSE)
            yield from self._errors_among(
                [*unmarked_quotations(sentence[:_MAX_SENTENCE_CHARACTERS])]
            )
        elif shape is Shape.SENTENCE:
            yield record.with_cues(Cue.IN_PROSE, Cue.SENTENCE)
        else:
            yield record.with_cues(Cue.IN_PROSE)

    def _errors_among(self, quotations: list[str]) -> list[Record]:
        records = [self._parse(quotation.encode()) for quotation in quotations]
        return [record.with_cues(Cue.QUOTED) for record in records if _is_an_error(record)]

    def _parse(self, line: bytes) -> Record:
        if line not in self.known:
            prefix = line[: self._prefix_length(line)]
            message = line[len(prefix) :]
            cues = self.grammar.cues_in(message)
            if prefix:
                cues += self.grammar.prefix_cues.labels(prefix)
            if message.strip().count(b" ") < _MIN_WORDS - 1 and message.isascii():
                cues.append(Cue.TERSE if message.strip() else Cue.DECORATION)
            self.known[line] = Record(prefix, message, tuple(cues))
        return self.known[line]

    def _prefix_length(self, line: bytes) -> int:
        """Return where the message begins: after what the packs know, or what the log taught."""
        known = self.grammar.prefix.match(line)
        length: int = known.end() if known else 0
        stamp = self.stamp.match(line) if self.stamp else None
        if stamp and stamp.end() > length:
            known = self.grammar.prefix.match(line[stamp.end() :])
            length = stamp.end() + (known.end() if known else 0)
        return length


def _may_be_speech(record: Record) -> bool:
    return (
        Cue.SPEECH in record.cues
        and not record.prefix
        and not record.message.startswith((b" ", b"\t"))
        and Cue.EXCEPTION not in record.cues
        and Cue.DIAGNOSTIC not in record.cues
    )


def _is_an_error(quoted: Record) -> bool:
    """Whether a quotation is a program's complaint, unlike a name, a command or a setting."""
    if Cue.SOURCE in quoted.cues or Cue.COMMAND in quoted.cues or Cue.TEMPLATE in quoted.cues:
        return False
    if Cue.TERSE in quoted.cues:
        return not {Cue.SPECIFIC_CODE, Cue.CRASH, *SPECIFIC}.isdisjoint(quoted.cues)
    return not _TROUBLE.isdisjoint(quoted.cues)
