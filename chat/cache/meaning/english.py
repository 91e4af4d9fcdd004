"""Brings the ways of putting an English question to one form."""

from chat.cache.meaning import lexicon
from chat.cache.meaning.rules import Rules

_THING = r"(?:(?:A|THE|MY) )?.."
_LINK = "IN|ON|AT|OF|FOR|WITH|TO|FROM|BY|ABOUT"
_WH = "WHAT|WHO|WHEN|WHERE|WHY|HOW"
_MODAL = "CAN|SHOULD|MUST"
_WAY = "(?:best |good )?(?:way|step|procedure)"

_EMPHASIS = [
    (r"(?:really|actually|ever|currently)", ""),
    (rf"^({_WH}) exactly", r"\1"),
    (r"MY own", "MY"),
    (r"^(WHY ...) so(?= _$)", r"\1"),
    (r"(?<!so )THAT(?= (?:I|YOU) )", ""),
    # A phrase set in front belongs at the end.
    (rf"^((?:IN|ON|WITH|FOR|IF|WHEN|AFTER|BEFORE) [^,]+) , ((?:{_WH}|{_MODAL}|DO|BE) [^,]+)$", r"\2 \1"),
]
_HOW = [
    (rf"^(?:WHAT BE )?(?:THE |A |some )?{_WAY} (?:TO|I CAN|(?:OF|FOR) ING)", "HOW I"),
    (r"^WHAT BE THE process (?:OF|FOR) ING", "HOW I"),
    (rf"^(?:WHAT (?:{_MODAL}|DO) I DO TO|I (?:want|need|WILL like) TO|help me(?: TO)?)", "HOW I"),
    (r"HOW (?:TO|(?:DO|CAN|SHOULD|WILL) (?:I|one|someone)|(?:DO|CAN|WILL) YOU|I (?:CAN|SHOULD))", "HOW I"),
    (r"HOW I go ABOUT ING", "HOW I"),
    (r"HOW I BE(?! ED)", "HOW I become"),
    (r"WHERE (?:TO|(?:DO|CAN) (?:I|one)|CAN YOU)", "WHERE I"),
    (r"^(CAN|SHOULD) one(?! OF)", r"\1 I"),
    (r"^((?:WHAT|WHEN)(?: ..)?) (?:TO|DO I(?= (?:use|DO|choose|put|set|install) ))", r"\1 SHOULD I"),
    (r"(learn|start) ING", r"\1 TO"),
    (r"FOR ING(?= _ \S)", "TO"),
]
_WHY = [
    (r"^WHAT BE THE (?:reason|cause) (?:FOR|OF|behind|WHY|THAT)", "WHY"),
    (r"^WHAT (?:BE ING )?cause(?! (?:DO|BE|PAST))", "WHY"),
    (r"^WHAT make", "WHY BE"),
    (r"^(WHY ...) happen$", r"\1"),
    (r"^WHY (?:DO I|BE I ING) (?:get|see)(?= (?:A |THE )?(?:.. )?error)", "WHY"),
    (rf"^WHY (?:DO|BE) ({_THING}) (?:ING )?(?:return|give|throw|show) (?:A )?((?:_ )?error)$", r"WHY \1 \2"),
    # "Why does it not work" is "why doesn't it work".
    (rf"^WHY ((?:PAST )?(?:DO|CAN|WILL|SHOULD)) (I|YOU|{_THING}) NOT(?! ED| ING)", r"WHY \1 NOT \2"),
    (rf"^WHY ({_THING}) BE", r"WHY BE \1"),
    (rf"^WHY ((?:PAST )?BE) (I|{_THING}) NOT", r"WHY \1 NOT \2"),
]
_WHAT = [
    (rf"^(?:explain|define|tell me ABOUT|WHAT BE (?:THE definition OF|meant BY))(?! (?:{_WH}))", "WHAT BE"),
    (rf"^WHAT ({_THING}) BE$", r"WHAT BE \1"),
    (r"^WHAT DO (...) mean", r"WHAT BE ING mean OF \1"),
    (r"^(?:(?:HOWMUCH|WHAT) DO (...) cost|HOWMUCH BE (...))$", r"WHAT BE THE cost OF \1\2"),
    (r"^WHAT BE (...) (?:ED use )?FOR$", r"WHAT BE purpose OF \1"),
    (r"^WHAT DO it feel like", "WHAT BE it like"),
    (r"^WHAT (..) BE (?:THE )?(best|most _|\w+est)(?= (?:FOR|IN|TO)|$)", r"WHAT BE \2 \1"),
    (r"^WHAT BE (?:(?:some OF THE|some|THE) best|(?:A|some) good)", "WHAT BE best"),
    (r"^WHAT BE some(?: OF THE)?", "WHAT BE THE"),
    (r"^(WHAT BE best ..) (?:ON|OF|ABOUT)", r"\1 FOR"),
    (r"^(WHAT BE THE ..) FOR(?= \S)", r"\1 OF"),
    (r"^WHO ED write", "WHO BE THE author OF"),
    (r"^(WHERE BE ...) ED locate$", r"\1"),
    (r"^(WHERE BE ...) ED (?:save|keep)$", r"\1 ED store"),
    (r"^WHAT happen WHEN", "WHAT happen IF"),
    (r"(post|article|tutorial|guide) ON", r"\1 ABOUT"),
    (rf"^BE ({_THING}) (?:ED )?need", r"DO I need \1"),
    (rf"^BE ({_THING}) compatible WITH", r"DO \1 work WITH"),
]
_COMPARING = [
    (r"^HOW (?:DO|BE) (...) (?:differ|different) FROM (...)$", r"difference BETWEEN \1 AND \2"),
    (rf"^HOW (?:DO|BE) ({_THING} AND {_THING}) (?:differ|different)$", r"difference BETWEEN \1"),
    (r"^(?:THE )?difference BETWEEN", "WHAT BE difference BETWEEN"),
    (r"^WHAT BE (\w+er)(?= .. OR)", r"WHAT BE \1 ,"),
]
_VERB_ROUND_OBJECT = [
    (rf"(turn|switch) ({_THING}) (ON|off)$", r"\1 \3 \2"),
    (rf"I make ({_THING}) (?:longer|bigger|higher)$", r"I increase \1"),
    (rf"I make ({_THING}) (?:shorter|smaller|lower)$", r"I decrease \1"),
    (rf"I make ({_THING}) faster$", r"I speed up \1"),
    (r"I resolve(?= (?:... )?(?:error|issue|problem) )", "I fix"),
    (rf"TO ({_THING}) FROM ({_THING})$", r"FROM \2 TO \1"),
]
# Only after a modal is the unnamed doer the asker: "how is it stored" does not ask how to store it.
_VOICE = [
    (rf"DO( NOT)? ({_THING}) get ED", r"BE\1 \2 ED"),
    (rf"BE( NOT)? ({_THING}) (?:ING BE|BE|ING get) ED", r"BE\1 \2 ED"),
    (rf"BE( NOT)? ({_THING}) ED (_) BY ({_THING})(?= (?:{_LINK})|$)", r"DO\1 \4 \3 \2"),
    (rf"({_MODAL}|WILL)( NOT)? ({_THING}) BE ED (_) BY ({_THING})$", r"\1\2 \5 \4 \3"),
    (rf"({_MODAL})( NOT)? ({_THING}) BE ED (_(?: up| off| out)?)(?! BY)", r"\1\2 I \4 \3"),
    (rf"^(WHAT(?: ..)?) ({_MODAL}) BE ED", r"\1 \2 I"),
    (rf"^(WHAT ..) BE ED (_) BY ({_THING})$", r"\1 DO \3 \2"),
    (rf"^WHO PAST BE ({_THING}) ED (_) BY$", r"WHO ED \2 \1"),
    (r"HOW (?:CAN|SHOULD) I", "HOW I"),  # again, for what was passive
    (rf"^WHY BE( NOT)? (I|{_THING}) ING", r"WHY DO\1 \2"),
]
_PHRASING = Rules(*_EMPHASIS, *_HOW, *_WHY, *_WHAT, *_COMPARING, *_VERB_ROUND_OBJECT, *_VOICE)

_SMALL_WORDS = Rules(
    # A grammar word can be the subject: "a for loop".
    (rf"(?:A|THE) ({_LINK}|DO|BE|AND|OR|IF|A)", r"`\1"),
    # "What is my IP" does not ask what an IP is.
    (r"^((?:WHAT|WHO) BE) MY", r"\1 mine"),
    # These say nothing: the "do" of a question, articles, and which word is used for a place.
    (rf"^((?:{_WH})(?: ..)?(?: PAST)?) DO(?= (?!(?:{_LINK}|IF|WHEN) )\S)", r"\1"),
    (r"(?:A|THE|MY)(?= [^A-Z,]| ED| ING)", ""),
    (r"(?:ON|AT)(?= [a-z`])", "IN"),
)


def normal_form(words: list[str]) -> list[str]:
    if lexicon.verbs().match(words):
        words = ["HOW", "I", *words]
    return _SMALL_WORDS.apply(_with_common_verbs(_PHRASING.apply(words)))


def _with_common_verbs(words: list[str]) -> list[str]:
    for at in range(len(words) - 1, 0, -1):
        if words[at - 1] in ("I", "YOU") and (verb := lexicon.verbs().match(words, at)):
            meaning, end = verb
            words = [*words[:at], *meaning, *words[end:]]
    return words
