"""The words of a question that could name its subject."""

import re
from collections import Counter

from chat.corpus import profile
from chat.models import Passage
from chat.pipeline.config import RagConfig
from chat.text.scripts import HAN
from chat.text.terms import fold, question_terms, terms

SAMPLED_PASSAGES, FAMILIAR_SHARE, FAMILIAR_PASSAGES = 200, 0.25, 4

_WORD = re.compile(rf"(?P<chinese>[{HAN}]+)|[^\W{HAN}]+(?:[.'’][^\W{HAN}]+)*[+#]*")
# What questions on any subject have in common, beyond the stop words of search.
_GENERAL_WORDS = """
    add all answer anything article available bad best better between blog change choose compare configure
    cover create detail difference different docs documentation enable example exist explain find get give
    good guide happen hello help hey hi information instruction just know learn like list look make mean
    mention more most need new no not now ok okay one other out page possible post provide question really
    recommend run set setting setup show site something specific start step support take thank thanks thing
    think today try tutorial up use versus vs want way work write yes
    first last long name number people time type year
    请问 可以 应该 需要 使用 支援 支持 设定 设置 知道 告诉 介绍 说明 解释 推荐 建议 文章 教学 教程 网站
    内容 资讯 信息 资料 问题 方法 方式 步骤 范例 例子 差别 差异 不同 比较 有没有 没有 是不是 能不能 是否
    相关 有关 关于 今天 现在 你好 谢谢 开始 进行 处理 东西 时候 意思 具体 详细 细节 适合 提供 怎么办
    怎么样 人 事
"""
_GENERAL = {terms(word)[0] if word.isascii() else word for word in _GENERAL_WORDS.split()}
# The verb of "How do I …", with what completes one such as "get rid of" or "take care of".
_ACTION = re.compile(
    r"(?i)\b(?:(?:do|can|should|could) (?:i|we|you)|(?:how|way|when|where) to) \w+(?: \w+ of\b)?"
    r"|^get rid of\b"
)
# Jieba's tags for nouns, verbs, idioms, abbreviations and words that it does not know.
_CONTENT_TAGS = ("n", "v", "i", "j", "l", "x")


def _english(word: str) -> list[tuple[str, str]]:
    return [(stem, word) for stem in question_terms(word)[:1] if not stem.replace(".", "").isdigit()]


def _chinese(run: str) -> list[tuple[str, str]]:
    import rjieba  # An English site never loads its dictionary.

    folded = fold(run)
    words = [word for word, tag in rjieba.tag(folded) if tag.startswith(_CONTENT_TAGS if word[1:] else "n")]
    # A compound such as 房贷利率 gives its parts too.
    parts = [part for word in words for part in (rjieba.cut_for_search(word) if word[3:] else [word])]
    return [(part, run[folded.find(part) :][: len(part)]) for part in parts]


def subject_words(text: str) -> dict[str, str]:
    """Each word in a form that ignores its ending, case and script, with the form that the text has."""
    found = [(_chinese if match["chinese"] else _english)(match[0]) for match in _WORD.finditer(text)]
    return {key: written for words in found for key, written in words if key not in _GENERAL}


def without_action(text: str) -> str:
    """What the visitor wants to do is no subject: "build a shed" is not about "build a pond"."""
    return _ACTION.sub("", text)


def own_words(config: RagConfig) -> frozenset[str]:
    """The site's name, and the words that it uses everywhere. They turn up in questions on every topic."""
    sample = Passage.objects.order_by("hash").values_list("text", flat=True)[:SAMPLED_PASSAGES]
    holding = Counter(word for text in sample for word in subject_words(text))
    often = max(FAMILIAR_PASSAGES, FAMILIAR_SHARE * len(sample))
    name = config.profile_over(profile.stored()).name
    return frozenset({word for word, count in holding.items() if count >= often} | {*subject_words(name)})
