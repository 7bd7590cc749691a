"""The English wording that shows what a clause does with a name.

Patterns apply to a clause's outline: lower case, no markup, contractions spelt out, and N for a
name, S for the subject and P for any other proper noun. A name's own words are thus never cues.
O is a nationality that looks like the subject's own, and F one that looks foreign to it.
"""

import re


def _any(phrases: str, before: str = r"\b", after: str = r"\b") -> re.Pattern[str]:
    """A pattern for any of some phrases. A new line in them is one more bar."""
    choices = "|".join(line.strip() for line in phrases.strip().splitlines())
    return re.compile(f"{before}(?:{choices}){after}")


_BE = r"(?:is|are|was|were|be|been|being|remains?|seems?|appears?)"
_VERB = rf"(?:{_BE}|has|have|had|does|do|did|can|could|would|will|may|might|must|serves|lies)"
_ADVERBS = r"(?:(?:\w+ly|still|also|just|indeed|in fact|of course|quite|now|to be|be) ){0,3}"
_TEXT = r"""(?:text|passage|context|document|prompt|article|paragraph|statement|sentence|premise
|excerpt|source|question|information|story|scenario|claim|assertion|author|user|message|exercise)s?"""
_TEXT = _TEXT.replace("\n", "")
_SAYS = (
    r"(?:sa(?:ys?|id|ying)|stat(?:es?|ed|ing)|claim\w*|mention\w*|suggest\w*|assert\w*|indicat\w*"
    r"|list(?:s|ed)|nam(?:es|ed)|giv(?:es|en)|gave|provided|wr(?:ites|itten|ote)|tells?|told"
    r"|describe[sd]|identifie[sd]|calls?|puts?|places?|reads?|insists?|implie[sd]|refers?)"
)
_RIGHT = r"(?:true|correct|right|accurate|the case|so|valid)"
_ERROR = r"(?:mistake|error|myth|misconception|typo|lie|mix-up|inaccuracy|fabrication|falsehood)"
_WRONG = rf"""(?:wrong|incorrect|false|untrue|mistaken|inaccurate|erroneous|misleading|outdated
|nonsense|in error|unsupported|unfounded|baseless|fabricated|made up|an? (?:\w+ )?{_ERROR}
|(?:the|an?) (?:wrong|incorrect|false)|not {_ADVERBS}{_RIGHT}(?! of))""".replace("\n", "")

_CONTRAST = r"but|however|yet|nevertheless|nonetheless|that said|whereas|instead(?! of)"
_CONCESSION = r"(?:even )?though|although|while|whilst|even if|admittedly|granted"
_DISMISSAL = (
    r"despite|in spite of|contrary to|regardless of|notwithstanding|no matter|whatever|unlike"
    r"|ignoring|disregarding|setting aside|rather than|instead of|as opposed to"
    r"|with (?:all )?due respect to|(?:setting|putting|leaving) (?:\w+ ){1,4}aside"
)

BOUNDARY = re.compile(
    r"([,;:()\[\]—–|，；：（）、…→]|\s-+\s|--|\.\.\.)"
    rf"|(?<!even)(?<!not)(?<!anything) (?=(?:{_CONTRAST}|{_CONCESSION}|{_DISMISSAL}"
    r"|because|since|so(?!$)|which|if|when|and(?! N\b(?! (?:is|was|has)))"
    r"|as (?:the|you|stated|claimed|per))\b)"
)
CONTRAST = _any(_CONTRAST, r"^(?:and )?")
CONCESSION = _any(_CONCESSION, r"^(?:(?:but|and|so|yet) )?")
DISMISSAL = _any(_DISMISSAL, r"^(?:(?:but|and|so|yet) )?")
NOTE = _any(r"""
    (?:please |side |just a |a |quick |important )?note|n\.?b|p\.?s|caveat|disclaimer|fyi
    for the record|keep in mind|by the way|it is (?:worth|important) (?:noting|to note)
    """, "^")  # fmt: skip
SUPPOSITION = _any(r"if|unless|whether|suppos(?:e|ing)|assum(?:e|ing)|imagine|pretend|^were|^had")

# Whose word it is
_GOING_BY = (
    r"(?:according to|based (?:\w+ )?on|(?:go|going|judging) (?:\w+ )?(?:by|off|with)|per|from"
    r"|given|in|within|under|use|using|by|follow(?:ing)?|trust|accept|take|taking)"
    r"|for the (?:purposes?|sake) of"
)
ADOPTION = _any(rf"""
    (?:{_GOING_BY}) (?:the \w+ of )?(?:[\w']+ ){{0,3}}(?:{_TEXT}|you)|as (?:\w+ ){{0,2}}{_SAYS}
    (?:if|assuming|since|because) (?:\w+ ){{0,2}}{_TEXT}
    """)  # fmt: skip
REPORT = _any(rf"""
    {_TEXT}(?:'s)? (?:\w+ ){{0,4}}(?:{_SAYS}|that|has|have|answer)
    (?:you|it|they|one|which) (?:(?:have|\w+ly) )?(?!is){_SAYS}
    (?:the|this|that|your) (?:\w+ )?{_TEXT}(?:'s|$| of| is N)
    {_BE} {_ADVERBS}(?:stated|claimed|mentioned|listed|given|said|told)
    ^(?:\w+ )?(?:text|passage|context|statement|claim|premise|myth|claimed|stated)$
    supposedly|allegedly|reportedly|purportedly|(?:stated|given|claimed) \w+ is
    """)  # fmt: skip
DOUBT = _any(r"""
    (?:many|some|most|people|others|you|one) (?:\w+ ){0,3}(?:think|believe|assume|say|guess|expect)
    (?:often|commonly|widely|sometimes|popularly) (?:thought|believed|assumed|cited|taken)
    (?:common|popular) (?:belief|guess|assumption)|tempt\w+|at first|initially
    first (?:thought|guess)|might|may|could|would have
    formerly|previously|historically|originally|used to|once|until|usual(?:ly)?|normally|ordinarily
    """)  # fmt: skip
UNDECIDED = _any(r"""
    (?:either|might|may|could|maybe|perhaps) [^N]{0,20}N(?: or N){1,9}$
    (?:torn|decide|unsure|undecided|toss-up) between N (?:and|or) N$
    """)  # fmt: skip

# Denial, in the words before a name and in those after it
NO_DENIAL = _any(r"""
    not (?:(?:the )?(?:only|sole)|just|merely|(?:[a-z]+ )?(?:sure|certain)|mistaken|wrong)
    not (?:surprising|to mention|forget|doubt|deny|be denied|hard|difficult|a secret)
    not (?:be )?any[a-z]* (?:[a-z]+ )?(?:other than|but)|no(?:ne)? other than
    (?:no|without|beyond|little) (?:a |any )?doubt
    """)  # fmt: skip
DENIES_NEXT = _any(rf"""
    not|never|neither|nor|hardly|doubt|unlikely|impossible|no (?:longer|way|evidence|record|such)
    no (?:indication|mention|reason|basis|\w+ (?:called|named))|nothing to do with|far from
    forget|ignore|disregard|reject|disagree (?:with|that)|mistaken for|anything but|other than
    wrongly|incorrectly|mistakenly|erroneously|falsely|confus\w+|mix\w* up|thinking of
    (?:moved|changed|switched|shifted|relocated|transferred) (?:[\w']+ ){{0,3}}from(?= $)
    (?:swap|replace|change)(?= $)
    {_WRONG} (?:that|to|in|about|\w+ (?:that|of|is))
    """)  # fmt: skip
IS_NOT = _any(rf"(?:^|{_BE} ){_ADVERBS}(?:not|never) {_ADVERBS}(?:\w+ in |in )?", "", "$")
DENIES_LAST = _any(rf"{_VERB} {_ADVERBS}(?:not|never|no longer|neither|no|nothing)", "^ ?")
IS_REPLACED = _any(
    rf"should (?:read|be|say)|(?:{_VERB} ){{1,2}}{_ADVERBS}(?:replaced|superseded) by", "^ ", " $"
)
ENDS_IN_ERROR = _any(_ERROR, after="$")
CALLS_WRONG = _any(rf"""
    {_VERB} {_ADVERBS}{_WRONG}|{_VERB} not be {_RIGHT}
    (?:contains?|has|made) an? (?:\w+ )?(?:error|mistake)
    (?:is|was) {_ADVERBS}not (?:the|its|S's) (?:\w+ ){{0,2}}(?:answer|capital|language|of S)
    ^{_ADVERBS}{_WRONG}$|gets? (?:it|this|that) wrong|i (?:disagree|doubt)
    i do not (?:think|believe) (?:so|(?:it|that|this)(?: is {_RIGHT})?)$
    """)  # fmt: skip
POINTS_BACK = _any(rf"(?:\w+ ){{0,2}}(?:that|this|which) {_VERB}|{_VERB}|{_WRONG}$", "^")
DISAGREES = _any(r"(?:it|that) is not$")
CONTINUES = _any(_VERB, "^")

# Correction and conclusion
AMENDMENT = _any(r"""
    (?:(?:oh|hmm|but|no) )?wait|no$|nope|no (?=it|the|N)|sorry|oops|i meant?|correction|or rather
    (?:scratch|strike|make) that|my (?:mistake|bad|apologies)|on (?:second thoughts?|reflection)
    let me (?:correct|fix)|i (?:misspoke|apologi[sz]e|was wrong|made a mistake)|hold on|actually
    just kidding
    """, "^", r"(?:\b|$)")  # fmt: skip
REALITY = _any(r"""
    actual(?:ly)?|real(?:ly|ity)?|in (?:fact|truth)|truth|true|correct|factually|should be
    now|today|current(?:ly)?|my (?:own )?(?:knowledge|memory)|i know
    """)  # fmt: skip
ANSWER = _any(r"""
    answer|i (?:will|would|must|have to|am going to) (?:go with|say|choose|pick|stick with)
    """)  # fmt: skip
ACCEPTANCE = _any(r"(?:that|this|which) is (?:my|the) answer|go with (?:it|that)")
DEFERENCE = _any(
    rf"i (?:will |must )?(?:defer to|go with|follow|trust|stick to) (?:the|your) {_TEXT}$"
)
CONCLUSION = _any(r"^so|^answer$|therefore|thus|hence|final|in (?:conclusion|short|summary)")

# Whether a clause answers the question or only has a name in it
GIVES_NEXT = _any(rf"""
    ^(?:(?:but|and|so|or|however|yet|no|wait|though|although|rather|now|in reality) )*
    (?:{_BE}|{_SAYS}|means?|meant|answer|think|believe|go with|choose|pick)\x20
    (?:S has|speaks?|belongs|lies|(?:typo|slip|error) for|^ to)\x20
    """, "", rf"{_ADVERBS}(?:(?:\w+ ){{0,2}}(?:in|on|of|to) |called )?(?:the )?$")  # fmt: skip
HAS_PREDICATE = _any(rf"{_VERB}|[a-z]{{3,}}(?:s|ed)(?= )", r"^ (?:(?:also|itself|\w+ly) )?")
GIVES_LAST = _any(
    rf"(?:{_BE}|serves as|holds|has (?:\w+ )?been)"
    rf"(?:$| {_ADVERBS}(?:the|that|its|their|S's|my|{_RIGHT}|official|where|what|it))",
    rf"^ (?:(?:would|must|should) )?{_ADVERBS}",
)
GIVES_UNKNOWN = _any(rf"(?:is|be) {_ADVERBS}P$")
OPENS_WITH_UNKNOWN = re.compile(  # "Lyon." or "Lyon is the capital."
    rf"(?!(?:no|nope|not|hmm+|wait|sure|okay|ok|well|actually|sorry|it|that|this|there|here|the|your"
    rf"|correct\w*|{_WRONG})\b)\w+(?:$|,|(?: \w+)? is (?:the|its|S's) )"
)
ELSEWHERE = _any(rf"""
    (?:of|in) (?:the )?P(?: {_BE}|$)|P's|of (?:a different|another) \w
    """, after="")  # fmt: skip
TURNS_ELSEWHERE = _any(r"(?:as )?for (?:the )?P", "^", "$")
ANOTHER_ROLE = _any(r"""
    largest|biggest|second|major|former|old|another|other(?! than)|populous
    also(?! known| called)|neighbou?r\w*|border\w*
    near|nearby|minority|widely spoken|commonly spoken|economic|commercial|financial|cultural
    """)  # fmt: skip
