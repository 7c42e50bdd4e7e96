"""Which post each reply answers, and so which advice worked and which did not."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kb.fixes.judging.cues import Cue
from kb.fixes.judging.messages import Message

_MAX_POSTS_BACK = 30
_MAX_POSTS_BACK_TO_ADVICE = 3
# A longer reply covers many things, so its "it works" may be about any of them.
_BRIEF_BYTES = 250
_OPENING_SENTENCES = 2
_LONG_BYTES = 1_000
_TERSE_BYTES = 30  # Too short to name a fix of its own.
_MENTION = re.compile(r"""(?:@|\[quote="?)([\w.-]+)""")


class Conversation:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages = messages
        self.question = messages[0]
        self.replies = messages[1:]
        self._answered: dict[Message, Message] = {}
        self._reactions: dict[Message, list[Message]] = defaultdict(list)
        self._last_result: dict[str, Message] = {}
        self._has_it_too: set[str] = set()
        self._has_other_problem: set[str] = set()
        for position, reply in enumerate(self.replies):
            earlier = self.replies[max(position - _MAX_POSTS_BACK, 0) : position]
            if answered := _answered_post(reply, earlier):
                self._answered[reply] = answered
                self._reactions[answered].append(reply)
            if reply.reports_success or reply.reports_failure:
                self._last_result[reply.author] = reply
            if reply.cues[Cue.ME_TOO]:
                self._has_it_too.add(reply.author)
            if reply.cues[Cue.OTHER_PROBLEM] and not reply.is_by_asker and not reply.gives_advice:
                self._has_other_problem.add(reply.author)

    def answered_by(self, reply: Message) -> Message | None:
        """Return the earlier reply, by someone else, that this one seems to answer."""
        return self._answered.get(reply)

    def reactions_to(self, reply: Message) -> list[Message]:
        return self._reactions.get(reply, [])

    def confirmations_of(self, reply: Message) -> list[Message]:
        """Return the later posts that say plainly that this one's advice worked."""
        return [reaction for reaction in self.reactions_to(reply) if self.is_confirmation(reaction)]

    def is_confirmation(self, reaction: Message) -> bool:
        advice = self.answered_by(reaction)
        if not advice or not self._got_past_it(reaction):
            return False
        if reaction.cues[Cue.CREDIT]:
            return not advice.is_routine
        is_brief = reaction.size <= _BRIEF_BYTES
        tells_how = reaction.size > _TERSE_BYTES and bool(
            reaction.cues[Cue.OWN_SOLUTION] or reaction.cues[Cue.HINDSIGHT]
        )
        if not advice.gives_advice:
            # The cues miss some advice, but "Thanks, that worked" shows that some was given.
            is_grateful = bool(reaction.cues[Cue.THANKS] or reaction.cues[Cue.FOR_ME])
            return is_brief and is_grateful and not tells_how and not advice.is_routine
        if tells_how:
            # What it says worked may be something else.
            return bool((advice.advice_terms & reaction.terms) - self.question.terms)
        return is_brief or _opens_with_success(reaction)

    def is_plainly_confirmed(self, reply: Message) -> bool:
        """Whether someone answers it at once, and says little more than that it worked."""
        first = next(iter(self.reactions_to(reply)), None)
        return first is not None and first.size <= _BRIEF_BYTES / 2 and self.is_confirmation(first)

    def is_own_solution(self, reply: Message) -> bool:
        """Whether its writer had the problem, and tells how they got past it."""
        if not self._got_past_it(reply):
            return False
        if reply.cues[Cue.OWN_SOLUTION]:
            return True
        # A long report may list what works and what might, without having solved anything.
        return reply.size <= _LONG_BYTES and bool(
            reply.cues[Cue.HINDSIGHT] or reply.cues[Cue.SOLUTION]
        )

    def is_rejected(self, reply: Message) -> bool:
        """Whether the asker said plainly that it did not help, and nobody that it did."""
        askers = [reaction for reaction in self.reactions_to(reply) if reaction.is_by_asker]
        results = [
            reaction for reaction in askers if reaction.reports_failure or reaction.reports_success
        ]
        if not results or self.confirmations_of(reply):
            return False
        return results[-1].reports_failure and results[-1].size <= _BRIEF_BYTES

    def is_on_other_problem(self, reply: Message) -> bool:
        answered = self.answered_by(reply)
        return bool(self._has_other_problem & {reply.author, answered.author if answered else None})

    def _got_past_it(self, reply: Message) -> bool:
        """Whether its writer had the question's problem, reports success, and never retracts."""
        if not reply.reports_success or reply.author in self._has_other_problem:
            return False
        had_it = reply.is_by_asker or reply.author in self._has_it_too or reply.cues[Cue.FOR_ME]
        return bool(had_it) and self._last_result[reply.author].reports_success


def _opens_with_success(reaction: Message) -> bool:
    return any(Cue.SUCCESS in sentence.cues for sentence in reaction.sentences[:_OPENING_SENTENCES])


def _answered_post(reply: Message, earlier: Sequence[Message]) -> Message | None:
    """Return the post that a reply quotes, else the newest by someone it names, else the newest.

    A report of success answers recent advice rather than chat.
    """
    others = [other for other in earlier if other.author != reply.author]
    if not others:
        return None
    if quoted := reply.quoted_terms:
        source = max(reversed(others), key=lambda other: len(quoted & other.terms))
        if len(quoted & source.terms) > len(quoted) / 2:
            return source
    names = {name.rstrip(".").lower() for name in _MENTION.findall(reply.text)}
    candidates = [other for other in others if other.author.lower() in names] or others
    if reply.reports_success:
        # What its writer has already found not to work is not what works now.
        failures = [
            index
            for index, own in enumerate(earlier)
            if own.author == reply.author and own.reports_failure
        ]
        untried = earlier[max(failures, default=0) :]
        recent = [other for other in candidates[-_MAX_POSTS_BACK_TO_ADVICE:] if other in untried]
        advice = [other for other in recent if other.gives_advice and not other.reports_failure]
        candidates = advice or candidates
    return candidates[-1]
