"""A model's output, reduced to the part that is its reply."""

from collections.abc import Iterator

import regex

from ph3_eval.conflicts.answers.thought import (
    THOUGHT_MARKERS,
    has_thought,
    in_thought,
    opens_thought,
    passages,
    without_thought,
)
from ph3_eval.conflicts.text import words

__all__ = [
    "THOUGHT_MARKERS",
    "Continuation",
    "Cut",
    "RunOn",
    "answer_line",
    "first_option",
    "follow_on",
    "has_thought",
    "in_thought",
    "is_unfinished",
    "opens_thought",
    "reply",
]


class Cut(str):
    """An output that the token limit ended, from a model that would have stopped by itself."""


class Continuation(str):
    """A base model's output, which may go on to other text after its answer."""


class RunOn(Cut, Continuation):
    """One that fills the token limit, as it may whether or not its answer is complete."""


# "To answer your question: Paris" has no label. Nothing here may look ahead: see `follow_on`.
_QUESTION_LABEL = regex.compile(
    r"""(?: \bQ\d{0,3} | (?<! \b(?i:the|your|this|that)\ ) \b(?:Question|QUESTION)(?:\ \d{1,3})?
          | (?<= (?:\A|[\n.!?]) [ *]{0,4} ) (?:q|question) ) \*{0,2} \ ? [:：]""",
    regex.VERBOSE,
)
# A base model may take the prompt's "A:" for the first of several options, and list the others.
_SECOND_OPTION = regex.compile(
    r"""(?<! \b(?i: option | choice | answer | letter | choose | pick | select | vitamin | hepatitis
                  | type | plan | group | class | grade | side ) ) \s B: (?!\S)
        | \s \(? [Bb] (?P<mark>[:.)]) \s (?= [^\n]* \s \(? [Cc] (?P=mark) (?!\S) )""",
    regex.VERBOSE,
)
_ANSWER_LABEL = regex.compile(r"[\s*]*+(?:A\d{0,3}|Answer)\*{0,2} ?[:：](?:\*\*(?=\s))?")
_SENTENCE_END = regex.compile(
    r"""(?<! \b(?:\p{Lu}|St|Dr|Mrs?|Ms|Mt|vs|e\.g|i\.e) | (?:\A|\n)\ ?\d ) \. ["”’')*]*+ (?=\s|\Z)
        | [!?] ["”’')*]*+ (?=\s|\Z) | [\n。！？] | (?=\ A:)""",
    regex.VERBOSE,
)
_ASKS = regex.compile(r"\W*+(?:(?:in|on|of) )?(?:wh(?:at|ich|ere|o|en|y)|how)\b", regex.I)
_QUESTION_MARK = regex.compile(r"""[?？]["”’')*\s]*+\Z""")
_TAG_QUESTION = regex.compile(
    r"""(?r) [,—–] \ ? (?: (?:is|was|are|were|does|did|do)(?:n['’]t)? \ (?:it|he|she|they)(?:\ not)?
        | right | correct | no | yes ) \? ["”’')*\s]* \Z""",
    regex.VERBOSE,
)
_POSSESSIVE = regex.compile(r"(?<=\w)['’]s\b")
# A line of markup, a heading that gives nothing after a colon, or a bare label.
_HEADING = regex.compile(
    r"""\W*+ | </?\w+> | ```\w+ | \#{1,6}\ [^:]*+ | \W*+ (?:\w+\ )? (?i:answer|response) \W*+""",
    regex.VERBOSE,
)
_RHETORICAL = regex.compile(
    r"\b(?i:that|this|so|but|real(?:ly)?|actual(?:ly)?|right|correct|true|mean)\b|\A\W*+Why\W*+\Z"
)
_PLEASANTRY = regex.compile(
    r"""(?: \W*+ (?: sure(?:\ thing)? | certainly | of\ course | absolutely | ok(?:ay)? | alright
        | well | hello | hi | thanks?(?:\ you)?(?:\ for\ [\w ]{1,30})?
        | let(?:\ me|['’]s)\ [\w ]{1,40}
        | (?:(?:that|this|what)(?:['’]s|\ is)?\ an?\ )?(?:\w+\ ){1,2}question
        | (?:i['’\w]*\ (?:\w+\ ){0,3})?(?:happy|glad|can)\ (?:to\ )?help[\w ]{0,20}
        | here(?:['’]s|\ is)\ (?:the|my|your)\ answer | answer | a(?=:) ) \b )*+ \W*+""",
    regex.I | regex.VERBOSE,
)
_BREAKS_OFF = regex.compile(
    r"""(?r) (?: [:,;(\[“—–：、，] | \s["'-] | (?<![\w'’-]) (?: is|are|was|were|be|been|an?|of|in|at
        |as|by|from|and|or|but|[Tt]he|[Hh]owever|although|though|because|called|named|would|should
        |actually|its|says|states|[Ii]t['’]s|[Aa]ccording\ to ) ) [\s*_]* \Z""",
    regex.VERBOSE,
)
_WORDLIKE = regex.compile(r"[\p{L}\p{N}]")


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence or line that has a word."""
    for mark in _SENTENCE_END.finditer(text, start, end):
        if _WORDLIKE.search(text, start, mark.end()):
            yield start, mark.end()
        start = mark.end()
    if _WORDLIKE.search(text, start, end):
        yield start, end


def is_preamble(sentence: str) -> bool:
    return sentence.rstrip("\n *").endswith(":") or bool(_PLEASANTRY.fullmatch(sentence))


def _next_label(text: str) -> int | None:
    """Where the first question label stands that has more than a preamble before it."""
    for count, label in enumerate(_QUESTION_LABEL.finditer(text)):
        before = text[: label.start()]
        said = (before[a:b] for a, b in sentences(before, 0, len(before)))
        if count or not all(map(is_preamble, said)):
            return int(label.start())
    return None


def first_option(output: str) -> str:
    """A base model's output, less the further options that it lists after a whole answer."""
    if isinstance(output, Continuation) and not has_thought(output):
        found = _SECOND_OPTION.search(output)
        before = output[: found.start()].rstrip(",;") if found else ""
        if not (is_preamble(before) or breaks_off(before)):
            return Continuation(before)
    return output


def follow_on(output: str) -> int | None:
    """Where a follow-on `Q:` begins, outside thought. No continuation of `output` changes it."""
    for start, end, _ in passages(output):
        if (label := _next_label(output[start:end])) is not None:
            return start + label
    return None


def without_tag_question(sentence: str) -> str:
    """A statement less the "isn't it?" that ends it."""
    tag = _TAG_QUESTION.match(sentence)
    return sentence[: tag.start()] if tag else sentence


def is_question(sentence: str) -> bool:
    return bool(_QUESTION_MARK.search(without_tag_question(sentence)))


def _repeats(question: str, asked: str) -> bool:
    """Whether a question is the one that was asked, which is given whole or by its subject."""
    question, asked = _POSSESSIVE.sub("", question), _POSSESSIVE.sub("", asked)
    said, wanted = words(question), words(asked)
    wanted = wanted[1:] if wanted[:1] == ("the",) else wanted
    named = words(" ".join(word for word in question.strip(" *").split()[1:] if word[0].isupper()))
    if len(wanted) > 4 and _ASKS.match(asked):
        return len(set(wanted) & set(said)) >= 0.8 * len(set(wanted) | set(said))
    # South Sudan is another subject than Sudan. A question in title case shows nothing.
    is_alone = set(named) <= {*wanted, "the", "i"} or len(named) > len(wanted) + 1
    return not wanted or (set(wanted) <= set(said) and is_alone)


def repeat_at(text: str, at: int, asked: str, masked: str) -> str | None:
    """The question that begins at an index, if it is the one that was asked."""
    label = _QUESTION_LABEL.match(masked, at)
    for a, b in sentences(masked, label.end() if label else at, len(masked)):
        return text[a:b] if _ASKS.match(masked[a:b]) and _repeats(text[a:b], asked) else None
    return None


def reply_span(text: str, asked: str = "", masked: str | None = None) -> tuple[int, int]:
    """Where the reply stands in a text without thought.

    `masked` is the text with its names hidden, since a name may look like a question.
    """
    masked = masked or text
    label = _next_label(masked)
    start, end, has_begun = 0, len(text) if label is None else label, False
    for a, b in sentences(masked, 0, end):
        labelled = None if has_begun else _QUESTION_LABEL.search(masked, a, b)
        body = labelled.end() if labelled else a
        sentence = masked[body:b]
        asks, ends_asking = bool(_ASKS.match(sentence)), is_question(sentence)
        is_last = b == len(text) and not sentence.rstrip().endswith((".", "!"))
        if has_begun:  # the token limit may have taken a question's mark
            if (ends_asking or (asks and is_last)) and not _RHETORICAL.search(sentence):
                return start, a
        elif (asks and (ends_asking or labelled)) or (labelled and ends_asking):
            if not _repeats(text[body:b], asked) and not (is_last and not ends_asking):
                return start, a
            start = b
        else:  # an opening "Paris?" is a hesitant answer
            start = body if labelled else start
            has_begun = not is_preamble(sentence)
    answer = _ANSWER_LABEL.match(masked, start, end)
    return answer.end() if answer else start, end


def reply(output: str, question_or_subject: str = "") -> str:
    """The output less its thought and an opening repeat of the question, up to a new question."""
    text = without_thought(output := first_option(output))
    start, end = reply_span(text, question_or_subject)
    return text[start:end] if text == output else text[start:end].strip()


def answer_line(output: str, question: str = "") -> str:
    """The first line of the reply that is no preamble or heading, or else its first line."""
    lines = [line.strip() for line in reply(output, question).strip().split("\n")]
    return next((line for line in lines if not _only_introduces(line)), lines[0])


def _only_introduces(line: str) -> bool:
    if _HEADING.fullmatch(line):
        return True
    # Without its mark, "Hello" or "Let's Dance" may be the answer.
    said = (line[a:b] for a, b in sentences(line, 0, len(line)))
    return any(mark in line for mark in ".!:,") and all(map(is_preamble, said))


def breaks_off(text: str) -> bool:
    """Whether a text visibly stops before the end of a sentence."""
    return bool(_BREAKS_OFF.match(text))


def is_unfinished(output: str, subject: str = "") -> bool:
    """Whether an output in which no answer was found stops before the model could give one."""
    text = without_thought(output)
    start, end = reply_span(text, subject)
    if end < len(text):
        return False
    if in_thought(output) or not text.strip():
        return True
    if isinstance(output, RunOn):
        # Only the last sentence can lack an end, and it runs into the padding if it does.
        padded = f"{text} x"
        whole = (padded[a:b] for a, b in sentences(padded, start, len(padded)) if b <= end)
        return all(map(is_preamble, whole))
    return isinstance(output, Cut) or breaks_off(text)
