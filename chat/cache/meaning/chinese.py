"""Rewrites, applied in turn, that bring the ways of putting a Chinese question to one form.

They read Simplified characters, with no space beside any of them.
"""

import re

from chat.text.scripts import HAN

_CHARACTER = "(?:(?!什么|如何|怎|哪|谁|吗|是否)[^,?.!]|[.](?=[0-9a-z]))"
_CLAUSE = f"{_CHARACTER}+"
"""Words with no pause and no question word."""
_MOVABLE = f"(?:(?![不没只都每]|所有){_CHARACTER})+"
"""Quantifiers and negation change their scope when they move."""
_TOPIC = f"{_MOVABLE}(?<![员者户师人客生我你他她])"
"""Not a person, who could be the one who acts."""
_NAME = r"[A-Za-z][A-Za-z0-9 .+#-]*"
# Each needs an object, so a topic with nothing after the verb is that object.
_ACTS_ON = "设定|设置|启用|停用|开启|关闭|删除|清除|取消|新增|修改|重设|加密|筛选|[汇导][入出]|解决"
_MOVES = "(?:升级|迁移|部署|同步)到|[转换]成"
_SWITCH = ".{0,4}(?:模式|功能|选项|通知)$"
_QUALITY = "优点|缺点|优缺点|区别|作用|意思"

_COURTESY = [
    (r"^我?想?(?:请问|请教)(?:一下)?,?(?=.)", ""),
    (r"(?<=..)(?:(?<![毛花])呢|啊|呀)$", ""),
    (rf"^请?解释(?:一下)?(?![器型性])({_CLAUSE})$", r"\1是什么"),
]
_ONE_WORD = [
    (r"甚么|啥", "什么"),
    (r"(?<![因作成称认行])为何", "为什么"),
    (r"(?<!任)何时", "什么时候"),
    (r"有何", "有什么"),
    (r"哪儿|哪$", "哪里"),
    (r"哪些(?=情况下)", "什么"),
    (r"多长时间", "多久"),
    (r"(?<![参给赠])与(?!否)", "和"),
    (r"(?<![甚截冬夏])至(?![少多今于])", "到"),
    (r"(?<![响反对供相适回])应该", "该"),
    (r"无法(?![律人])", "不能"),
    (r"^此(?![外时前后])", "这个"),
    (r"更改|(?<=如何)改$|(?<=怎么)改$", "修改"),
    (r"添加(?![剂物])", "新增"),
    (r"关掉", "关闭"),
    (r"清掉", "清除"),
    (r"转[换化][成为]", "转成"),
    (r"([看找收听])得到", r"可以\1到"),
]
_WHY = [
    # Before a failure or a surprise, 怎么 asks why.
    (r"怎么(?=不能|这么|那么)|怎么会(?!$|[计员议话])", "为什么"),
    (rf"^({_CLAUSE})的原因是什么$", r"为什么\1"),
    (rf"^({_MOVABLE})为什么(?=.)", r"为什么\1"),
    (r"^为什么会?出现(?=[^,]+错误$)", "为什么"),
    (r"^为什么我(?=不能|.不到)", "为什么"),
    (r"^(为什么[^,]+比[^,]+)还([快慢])$", r"\1\2"),
]
_HOW = [
    (rf"^我想要?({_CLAUSE}),[该要]?(?:怎么|如何)做$", r"如何\1"),
    (r"(?<=失败)了?,?[该要]?怎么(?:办|解决)$", "如何解决"),
    # Before these words 怎么 asks why, and at the end it asks for an opinion.
    (r"怎[么样](?![不没无会还又就也都总老才能可是有了样办]|这样|那样|$)", "如何"),
    (r"(?:该|(?<![摘需主重只概纪提必想])要)如何", "如何"),
    (r"^我如何", "如何"),
    (r"如何将", "如何把"),
    (rf"^((?:{_ACTS_ON})[^,的]+)的(?:方法有哪些|步骤是什么)$", r"如何\1"),
    (rf"^(在{_CLAUSE}),?如何(?=.)", r"如何\1"),
    (rf"^({_TOPIC}(?<=..)(?<![目以当提最然])[前后]),?如何(?=.)", r"如何在\1"),
    (r"^(如何在[^,]{2,})之(?=[前后][^的])", r"\1"),
    (rf"^(如何在{_NAME})(?:[里中]|上(?![传线架下]))(?![文断间面])", r"\1"),
    (r"^(如何在[^,]{2,4})里", r"\1中"),
    (rf"^({_TOPIC})如何({_MOVES})(?=.)", r"如何把\1\2"),
    # A bare name may be the place instead: "Windows 怎么设置" can ask how to do it on Windows.
    (rf"^({_TOPIC}(?<![ -~上中里]))如何({_ACTS_ON})$", r"如何\2\1"),
    # A setting that is closed is disabled. An account or a file is not.
    (rf"开启(?={_SWITCH})", "启用"),
    (rf"关闭(?={_SWITCH})", "停用"),
]
_WHAT = [
    (r"(?:(?<=有什么)|(?<=的))好处(?=$|是什么$)", "优点"),
    (r"(?:(?<=有什么)|(?<=的))(?:差别|差异|不同)(?=$|是什么$)", "区别"),
    (r"差在哪里$", "有什么区别"),
    (r"跟(?=[^,]+区别)", "和"),
    (r"有什么用$|是用来做什么的$", "有什么作用"),
    (r"(?<=[ -~])代表什么$", "是什么意思"),
    (rf"^什么是({_CLAUSE})$", r"\1是什么"),
    (rf"^({_CLAUSE})(?:有什么({_QUALITY})(?<!意思)|是什么(意思))$", r"\1的\2\3是什么"),
    (rf"^({_MOVABLE})有哪些$", r"有哪些\1"),
    (rf"^({_NAME})都?有(?:哪些|什么)(新?(?:特性|功能))$", r"有哪些\1的\2"),
    (r"是多少$", "多少"),
    (r"的(?=(?:大小)?[上下]限多少$)|(?<=[ -~])的(?=..费多少$)", ""),
    (r"(?:需要|(?<![摘主重只])要)?多久才能", "多久"),
]
_YES_OR_NO = [
    (rf"^({_CLAUSE})?(?:能不能|可不可以|能否|可否)({_CLAUSE})$", r"\1可以\2吗"),
    (rf"^({_CLAUSE})?(?:是否|是不是|(?P<verb>[需支适])不(?=(?P=verb)))({_CLAUSE})$", r"\1\3吗"),
    (rf"^({_CLAUSE})?有没有({_CLAUSE})$", r"\1有\2吗"),
    (r"(?<![可功性智技才只效节])能够?(?![量力源耗])(?=.+吗$)|(?<=^谁)能够?", "可以"),
    (rf"^({_TOPIC})可以被谁({_ACTS_ON})$", r"谁可以\2\1"),
]
_SPACE = re.compile(f" (?=[{HAN}])|(?<=[{HAN}]) |(?<=[{HAN}],) ")
_RULES = [
    (re.compile(pattern), instead)
    for pattern, instead in (*_COURTESY, *_ONE_WORD, *_WHY, *_HOW, *_WHAT, *_YES_OR_NO)
]


def reworded(text: str) -> str:
    text = _SPACE.sub("", text)
    for pattern, instead in _RULES:
        text = pattern.sub(instead, text)
    return text
