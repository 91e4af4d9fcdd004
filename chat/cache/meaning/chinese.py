"""Brings the ways of putting a Chinese question to one form."""

from chat.cache.meaning.rules import Rules

_QUALITY = "优点|缺点|优缺点|区别|作用|特点|功效|特色|功能|影响|危害|限制|风险|意义|意思|症状|要求|条件|关系"
_STATEMENT = r"(?:(?!HOW|WH|ASK|,)\S+ )+"
_OPENER = "HOW|WHY|WHEN|WHERE"

_EMPHASIS = [
    (r"(?<=\S )(?:呢|啊|呀|哦|喔|嗯|一下|到底|究竟)", ""),
    (r"(?:吧|啦|阿|哈)(?= ,|$)", ""),
    (r"^(?:请 )?(?:帮 ME|帮忙|请|求)", ""),
    (r"现在(?= [A-Z])", ""),
    (r"^现在(?! (?:完成|进行|式|时))", ""),
    (r"(?:比较|更)(?= (?:好|快|慢|好用|好看|好玩|适合)$)", ""),
    (r"(THAN ..) (?:还|更)(?= _$)", r"\1"),
    (r"最好$", "好"),
    (r", (WHY|HOW 解决)$", r"\1"),
    (r"(_) (?:不了|NOT LE)", r"NOT CAN \1"),  # 登录不了 is 不能登录
]
_QUESTION_WORDS = [
    # 怎么 asks why before a failure or a surprise, and for an opinion at the end.
    (r"HOW(?= (?:(?:还 )?NOT (?:CAN|HAVE)|TEND|这么) )", "WHY"),
    (r"HOW$", "HOWGOOD"),
    (r"(?:(?:SHOULD|WANT|CAN|MUST) )*HOW(?: 制作(?= 才))?(?: 才能| 才 CAN| CAN)?", "HOW"),
    (r"^(?:HAVE )?WHAT 方法 CAN", "HOW"),
    (r"^(..) DE (?:方法|步骤)(?: (?:BE|HAVE) WHAT)?$", r"HOW \1"),
    (r"(WHY|WHEN) TEND", r"\1"),
    (r"WHERE CAN", "WHERE"),
    (r"WANT(?= (?:多久|HOWMANY))", "MUST"),
    (r"BE (HOWMANY|WHEN|WHERE)", r"\1"),
    (r"^ME(?: DE)?(?= (?:HOW|CAN|SHOULD|MUST|AT))", ""),
    # The word that makes it a question goes first. What stood before it is the topic.
    (rf"^({_STATEMENT})WHY$", r"WHY \1"),
    (rf"^({_STATEMENT})(?:, )?({_OPENER})(?= \S)", r"\2 TOPIC \1 COMMENT"),
    (r"(HAVE WHAT ...) ASK$", r"\1"),
    (r"^(...) ASK", r"ASK \1"),
    (r"^ASK (..) CAN$", r"ASK CAN \1"),
    (r"^ASK (..) ((?:NOT )?(?:CAN|MUST))", r"ASK TOPIC \1 COMMENT \2"),
    (r"^ASK (...) ASK$", r"ASK \1"),
]
_HOW_AND_WHY = [
    (r"^(HOW|WHY)( TOPIC)? ME(?: DE)?(?= [^A-Z])", r"\1\2"),
    (r"^(WHY ...) LE$", r"\1"),
    (r"LE(?= (?:.. )?COMMENT)", ""),
    (r"^(WHY (?:... )?)(?:TEND )?(?:出现|发生)(?= (?:_ )?错误)", r"\1"),
    # 一个 is an article, unless something in the question counts.
    (r"^(?!.*(?:ONLY|[只最每限少]|\d 个))(HOW ...) (?:一个|个)(?! (?:月|小时|星期))", r"\1"),
    (r"(HOW|COMMENT) 配置", r"\1 设置"),
]
_WHAT = [
    # X 是什么, 什么是 X and X 有什么优点 all become WHAT BE.
    (r"^(THIS|... DE) BE WHAT (_)$", r"\1 \2 BE WHAT"),
    (r"^(...) BE (WHAT|WHO)$", r"\2 BE \1"),
    (rf"^(...) (?:HAVE|BE) WHAT ({_QUALITY})$", r"WHAT BE \1 \2"),
    (r"^(...) WHAT 意思$", r"WHAT BE \1 意思"),
    (rf"^(... (?:{_QUALITY})) (?:HAVE WHAT|WHERE)$", r"WHAT BE \1"),
    (r"^(?:WHAT BE )?((?:(?!AND)\S+ )+AND ...)(?: 之间)?(?: DE)? 区别$", r"区别 BETWEEN \1"),
    (r"^(.. AND ..) WHAT", r"BETWEEN \1 WHAT"),
    # Asking for a choice or a list: 键盘什么牌子好, 插件有哪些.
    (r"^(..) WHAT (_)(?: DE)? 好$", r"WHAT \2 \1 好"),
    (r"HAVE WHAT(?= .. CAN)", "WHAT"),
    (r"^(...) HAVE WHAT$", r"HAVE WHAT \1"),
    (r"^(..) HAVE WHAT (..)$", r"HAVE WHAT \1 \2"),
    (r"^ASK (...) HAVE$", r"ASK HAVE \1"),
    (r"^(ASK(?: ...)?) HAVE(?= (?:支持|提供))", r"\1"),
    (r"^(...) (?:DE )?价格 HOWMANY(?: 钱)?$", r"\1 HOWMANY 钱"),
]
_SMALL_WORDS = [
    # 在 X 上, X 里 and 把 X only set the topic.
    (r"AT (..) (?:上|中|里|里面|上面|当中|之中)", r"AT \1"),
    (r"(_) (?:上|中|里|里面)(?= (?:COMMENT|DE))", r"\1"),
    (r"^HOW (?:TOPIC )?(?:AT|BA)", "HOW TOPIC"),
    (rf"^({_OPENER}|ASK)( TOPIC)? AT", r"\1\2"),
    (r"^FROM(?= .. TO)", ""),
    (r"DE", ""),
]
_RULES = Rules(*_EMPHASIS, *_QUESTION_WORDS, *_HOW_AND_WHY, *_WHAT, *_SMALL_WORDS)


def normal_form(words: list[str]) -> list[str]:
    """Content is compared by character, since one text can be segmented in more than one way."""
    return [part for word in _RULES.apply(words) for part in (word if word[0] >= "\u3400" else [word])]
