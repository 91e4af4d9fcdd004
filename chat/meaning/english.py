"""Brings the ways of putting an English question to one form. Content words appear as their base forms."""

from chat.meaning import lexicon
from chat.meaning.rules import Rules

_THING = r"(?:(?:A|THE|MY) )?.."
_LINK = "IN|ON|AT|OF|FOR|WITH|TO|FROM|BY|ABOUT"
_WH = "WHAT|WHO|WHEN|WHERE|WHY|HOW"
_MODAL = "CAN|SHOULD|MUST|WILL"

_PHRASING = Rules(
    [
        # A phrase set in front belongs at the end.
        (rf"^((?:IN|ON|WITH|FOR|IF|WHEN|after|befor) [^,]+) , ((?:{_WH}|{_MODAL}|DO|BE) [^,]+)$", r"\2 \1"),
        # Asking how to do something.
        (
            r"^WHAT BE (?:THE |A |some )?(?:best |good )?(?:way|step|procedur|process) (?:TO|I CAN|(?:OF|FOR) ING)",
            "HOW I",
        ),
        (r"^(?:THE )?(?:best way|way|step) TO", "HOW I"),
        (r"^(?:WHAT (?:CAN|SHOULD|DO|MUST) I DO TO|I (?:want|need|WILL like) TO)", "HOW I"),
        (r"HOW (?:TO|(?:DO|CAN|SHOULD|WILL) (?:I|one|someon|A person)|I (?:CAN|SHOULD))", "HOW I"),
        (r"HOW (?:DO|CAN|WILL) YOU", "HOW I"),
        (r"HOW I go ABOUT ING", "HOW I"),
        (r"WHERE (?:TO|(?:DO|CAN) (?:I|one|YOU))", "WHERE I"),
        (r"^(CAN|SHOULD) one", r"\1 I"),
        (r"^((?:WHAT|WHEN)(?: ..)?) (?:TO|DO I(?! need| have))", r"\1 SHOULD I"),
        # Asking why.
        (r"^WHAT BE THE (?:reason|caus) (?:FOR|OF|behind|WHY|that)", "WHY"),
        (r"^WHAT (?:BE ING )?caus(?! (?:DO|BE|PAST))", "WHY"),
        (r"^WHAT make", "WHY BE"),
        (r"^(WHY ...) happen$", r"\1"),
        (r"^(WHY (?:... )?)(?:ING )?(?:return|give|throw|show|get|see) ((?:A |THE )?(?:_ )?error)", r"\1 \2"),
        # Asking what something is, means, costs or is for.
        (
            r"^(?:explain|defin|describ|tell me ABOUT|WHAT BE THE definit\w* OF)(?! (?:HOW|WHY|WHAT))",
            "WHAT BE",
        ),
        (r"^WHAT exact\w* (BE|DO)", r"WHAT \1"),
        (rf"^WHAT ({_THING}) BE$", r"WHAT BE \1"),
        (r"^WHAT DO (...) mean", r"WHAT BE ING mean OF \1"),
        (r"^WHAT BE meant BY", "WHAT BE ING mean OF"),
        (r"^HOWMUCH (?:DO (...) cost|BE (...))$", r"WHAT BE cost OF \1\2"),
        (r"^WHAT DO (...) cost$", r"WHAT BE cost OF \1"),
        (r"^WHAT BE (...) ED use FOR$", r"WHAT BE use OF \1"),
        (r"^WHAT (..) BE (?:THE )?best", r"WHAT BE best \1"),
        (r"^WHAT BE some(?: OF THE)?", "WHAT BE"),
        # Comparing.
        (r"^HOW (?:DO|BE) (...) differ(?:ent)? FROM (...)$", r"WHAT BE differenc between \1 AND \2"),
        (r"^HOW (?:DO|BE) (... AND ...) differ(?:ent)?$", r"WHAT BE differenc between \1"),
        (r"^(?:THE )?differenc between", "WHAT BE differenc between"),
        # Verbs that wrap round their object.
        (rf"(turn|switch) ({_THING}) (ON|off)$", r"\1 \3 \2"),
        (rf"I make ({_THING}) (?:longer|bigger|higher)$", r"I increas \1"),
        (rf"I make ({_THING}) (?:shorter|smaller|lower)$", r"I decreas \1"),
        (rf"I make ({_THING}) faster$", r"I speed up \1"),
        # "Why does it not work" is "why doesn't it work".
        (rf"^WHY ((?:PAST )?(?:DO|CAN|WILL|SHOULD)) (I|YOU|{_THING}) NOT(?! ED| ING)", r"WHY \1 NOT \2"),
        (rf"^WHY ((?:PAST )?BE) (I|{_THING}) NOT", r"WHY \1 NOT \2"),
        # Passives become active. With a modal the doer is the asker; otherwise it is left open.
        (rf"DO( NOT)? ({_THING}) get ED", r"BE\1 \2 ED"),
        (rf"BE( NOT)? ({_THING}) (?:BE|ING get) ED", r"BE\1 \2 ED"),
        (rf"BE( NOT)? ({_THING}) ED (_) BY ({_THING})(?= (?:{_LINK})|$)", r"DO\1 \4 \3 \2"),
        (rf"({_MODAL})( NOT)? ({_THING}) BE ED (_) BY ({_THING})$", r"\1\2 \5 \4 \3"),
        (rf"({_MODAL})( NOT)? ({_THING}) BE ED (_(?: up| off| out)?)(?! BY)", r"\1\2 I \4 \3"),
        (rf"^(WHAT(?: ..)?) ({_MODAL}) BE ED", r"\1 \2 I"),
        (rf"^(WHAT ..) BE ED (_) BY ({_THING})$", r"\1 DO \3 \2"),
        (r"HOW (?:CAN|SHOULD) I", "HOW I"),
        (rf"^((?:WHY|HOW) )BE( NOT)? (I|{_THING}) ING", r"\1 DO\2 \3"),
        (r"TO ((?:THE )?..) FROM ((?:THE )?..)$", r"FROM \2 TO \1"),
    ]
)

_TRIMMING = Rules(
    [
        # Grammar words as the subject: "a for loop", "the A record", "use is in Python", "log in".
        (rf"(?:A|THE) ({_LINK}|DO|BE|AND|OR|IF|A)", r"\1 \1"),
        (r"(?:DO|A|THE|I|MY) (loop|statement|keyword|operator|tag|element)$", r"\g<0>"),
        # "What is my key" and "what are the keys" do not ask what a key is.
        (r"^((?:WHAT|WHO) BE) MY", r"\1 mine"),
        (
            r"^(WHY|WHEN|WHERE|HOW|WHAT|WHO)((?: ..)?(?: PAST)?) DO(?= \S)(?! (?:IN|ON|WITH|FOR|IF|WHEN|TO))",
            r"\1\2",
        ),
        (r"^WHY I(?= .. error)", "WHY"),
        (r"(?:ON|AT)(?= [^A-Z,]| A| THE| MY)", "IN"),
        (r"(?:A|THE|MY)(?= [^A-Z,]| ED| ING)", ""),
    ]
)


def normal_form(words: list[str]) -> list[str]:
    if lexicon.verbs().match(words):
        words = ["HOW", "I", *words]
    return _TRIMMING.apply(_with_common_verbs(_PHRASING.apply(words)))


def _with_common_verbs(words: list[str]) -> list[str]:
    for at in range(len(words) - 1, 0, -1):
        if words[at - 1] in ("I", "YOU") and (verb := lexicon.verbs().match(words, at)):
            words = [*words[:at], *verb[0], *words[verb[1] :]]
    return words
