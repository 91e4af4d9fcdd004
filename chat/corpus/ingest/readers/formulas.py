"""Typeset formulas, back to the TeX that authors write and models read."""

import re

from selectolax.lexbor import LexborNode

_LAYOUTS = {
    "msup": "{}^{}",
    "mover": "{}^{}",
    "msub": "{}_{}",
    "munder": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
}
_COMMANDS = {"mfrac": r"\frac{{{0}}}{{{1}}}", "mroot": r"\sqrt[{1}]{{{0}}}"}
_JOINTS = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}
_DELIMITED = re.compile(r"\\[(\[](.*)\\[)\]]|\$\$?(.*?)\$?\$", re.DOTALL)


def text_of(formula: LexborNode) -> str:
    """For MathML, for what KaTeX and MathJax make, and for the TeX that they are given to typeset."""
    math = formula.css_first("math")
    if source := formula.css_first('annotation[encoding="application/x-tex"]'):
        tex = source.text()
    elif math:
        tex = math.attributes.get("alttext") or _linear(math)
    else:
        tex = formula.text().strip()
        tex = (bare[1] or bare[2] or "") if (bare := _DELIMITED.fullmatch(tex)) else tex
    return f"${' '.join(tex.split())}$" if tex.strip() else ""


def _linear(node: LexborNode) -> str:
    tag = node.tag or ""
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [_linear(child) for child in node.iter()] or [re.sub("[\u2061-\u2064]", " ", node.text())]
    if tag in _LAYOUTS and len(parts) == _LAYOUTS[tag].count("{}"):
        return _LAYOUTS[tag].format(parts[0], *(f"{{{part}}}" for part in parts[1:]))
    if tag in _COMMANDS and len(parts) == 2:
        return _COMMANDS[tag].format(*parts)
    text = _JOINTS.get(tag, "").join(parts)
    return {"msqrt": rf"\sqrt{{{text}}}", "mfenced": f"({text})"}.get(tag, text)
