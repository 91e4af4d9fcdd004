"""Brings the ways of putting a Chinese question to one form."""

from chat.meaning.rules import Rules

_QUALITY = "优点|缺点|优缺点|区别|作用|特点|功效|特色|功能|影响|危害|限制|风险|意义|意思|症状|要求|条件|关系"
_CLAUSE = r"(?:(?!HOW|WHY|WHAT|WHO|WHE|ASK|,)\S+ )"

_RULES = Rules(
    [
        (r"(?:(?:呢|啊|呀|吧|哦|啦|喔|哈|哇|捏) )*(?:呢|啊|呀|吧|哦|啦|喔)(?= ,|$)", ""),
        (r"(?:一下|到底|究竟)", ""),
        (r", (WHY|WHATNOW)$", r"\1"),
        # 怎么 asks why before a negative or a surprise, and for an opinion at the end.
        (r"HOW(?= (?:NOT|TEND|这么|那么|还|又|总是))", "WHY"),
        (r"HOW$", "HOWGOOD"),
        (r"(?:(?:SHOULD|WANT|CAN|MUST) )*HOW(?: 制作(?= 才))?(?: 才能| 才 CAN| CAN| 去| 来)?", "HOW"),
        (r"^(?:HAVE WHAT|WHAT) 方法 CAN", "HOW"),
        (r"^(..) DE 方法(?: BE WHAT)?$", r"HOW \1"),
        (r"WHY TEND", "WHY"),
        (r"^ME(?: DE)?(?= (?:HOW|CAN|SHOULD|MUST|AT))", ""),
        # The words that make it a question go first. What stood before 怎么 or 为什么 is the topic.
        (rf"^({_CLAUSE}+)WHY$", r"WHY \1"),
        (rf"^({_CLAUSE}+)(?:, )?(HOW|WHY)", r"\2 TOPIC \1 COMMENT"),
        (r"^(HOW|WHY)( TOPIC)? ME(?: DE)?(?= [^A-Z])", r"\1\2"),
        (r"^(WHY (?:... )?)(?:TEND )?(?:出现|发生)(?= (?:_ )?错误)", r"\1"),
        (r"^(...) ASK", r"ASK \1"),
        (r"^ASK ASK", "ASK"),
        (r"^(...) BE (WHAT|WHO)$", r"\2 BE \1"),
        (rf"^(...) (?:HAVE|BE) WHAT ({_QUALITY})$", r"WHAT BE \1 \2"),
        (r"^(...) WHAT 意思$", r"WHAT BE \1 意思"),
        (rf"^(... (?:{_QUALITY})) HAVE WHAT$", r"WHAT BE \1"),
        (r"^(... DE 区别)$", r"WHAT BE \1"),
        (r"^WHAT BE WHAT BE", "WHAT BE"),
        (r"(?:之间 )?(?:DE )?区别$", "区别"),
        (r"^(...) HAVE WHAT$", r"HAVE WHAT \1"),
        (r"BE (HOWMANY|WHEN|WHERE)", r"\1"),
        # Places, and objects that stand before their verb.
        (r"AT (..) (?:上|中|里|里面|上面|当中|之中|内)", r"AT \1"),
        (r"([a-z0-9`]\S*) (?:上|中|里|里面|下)(?= (?:COMMENT|DE))", r"\1"),
        (r"^(HOW|WHY|ASK)( TOPIC)? AT", r"\1\2"),
        (r"^HOW( TOPIC)? BA", r"HOW\1"),
        (r"(?:比较|更|还)(?= (?:好|快|慢|好用|好看|好玩|适合))", ""),
        (r"DE", ""),
    ]
)


def normal_form(words: list[str]) -> list[str]:
    """Content is compared by character, since one text can be segmented in more than one way."""
    return [part for word in _RULES.apply(words) for part in (word if word[0] > "\u3400" else [word])]
