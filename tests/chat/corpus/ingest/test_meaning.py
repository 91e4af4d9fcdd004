"""What is indexed says what a browser shows."""

import re

import pytest

from tests.chat.corpus.ingest.test_markdown import text_of


def table(*rows):
    lines = [f"| {' | '.join(row.split(','))} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0].split(",")), *lines[1:]])


KATEX = (
    '<span class="katex"><span class="katex-mathml"><math><semantics><msup><mi>x</mi><mn>2</mn></msup>'
    '<annotation encoding="application/x-tex">x^2</annotation></semantics></math></span>'
    '<span class="katex-html" aria-hidden="true"><span>x</span><span>2</span></span></span>'
)
IN_HTML_AND_MARKDOWN = [
    ("At most 10<sup>6</sup> messages.", "At most 10⁶ messages."),
    ("H<sub>2</sub>O, 10<sup>−3</sup>, 2<sup>k+1</sup>, x<sub>max</sub>", "H₂O, 10⁻³, 2^(k+1), x_(max)"),
    ("The 2<sup>nd</sup> Lamp<sup>®</sup>", "The 2nd Lamp®"),
    ("Up to <code>2<sup>32</sup></code> rows", "Up to `2³²` rows"),
    ('It is $20<sup><a href="#elsewhere">1</a></sup> a month.', "It is $20⁽¹⁾ a month."),
    ("Now <del>$30</del><ins>$20</ins>.", "Now ~~$30~~ $20."),
    ("月費<s>300</s>200元", "月費 ~~300~~ 200元"),
    ('Now <span style="text-decoration: line-through">5</span> 3.', "Now ~~5~~ 3."),
    ("So <del>It is free. It is fast.</del> No.", "So ~~It is free.~~ ~~It is fast.~~ No."),
    (f"It grows as {KATEX}.", "It grows as $x^2$."),
    (
        "So <math><mfrac><mn>1</mn><mn>2</mn></mfrac><msqrt><msub><mi>a</mi><mn>1</mn></msub></msqrt></math>",
        r"So $\frac{1}{2}\sqrt{a_{1}}$",
    ),
    ('Press <img src="a.png" alt="Save"> or <img src="b.png" alt="b.png">go.', "Press Save or go."),
    ("Press <kbd>Ctrl</kbd>+<kbd>C</kbd> and <button>Save</button>.", "Press `Ctrl`+`C` and Save."),
    ("<ruby>漢<rp>(</rp><rt>hàn</rt><rp>)</rp></ruby> is <q>Han</q>.", "漢(hàn) is “Han”."),
    ('Shown<span style="display: none"> unsaid</span>.', "Shown."),
    ("<dl><dt>Spout</dt><dt>Lip</dt><dd>It pours.</dd></dl>", "Spout, Lip: It pours."),
    ('<ol start="3"><li>Fill</li><li value="7">Boil</li></ol>', "3. Fill\n7. Boil"),
    ("<details><summary>Is it safe?</summary>Yes.</details>", "Is it safe?\n\nYes."),
    ("<figure><img alt='A pot'><figcaption>In 1900.</figcaption></figure>", "A pot\n\nIn 1900."),
    (
        "<table><tr><th>Region<th>Tier<th>Price\n\n<tr><td rowspan=2>EU<td>Hot<td>9<tr><td>Cold<td>3"
        "<tr><td>US<td colspan=2>None</table>",
        table("Region,Tier,Price", "EU,Hot,9", "EU,Cold,3", "US,None,None"),
    ),
    (
        "<table><caption>Plans</caption><tr><th rowspan=2>Plan<th colspan=2>Price<tr><th>Month<th>Year"
        "<tr><td colspan=999>Paid<tr><td>Pro<td>5<td>50</table>",
        "Plans\n\n" + table("Plan,Price / Month,Price / Year", "Paid", "Pro,5,50"),
    ),
    ("<table><tr><th>RAM<td>8<tr><th>Disk<td>64</table>", table(",", "RAM,8", "Disk,64")),
]


@pytest.mark.parametrize("name", ["page.html", "page.md", "page.mdx"])
@pytest.mark.parametrize(("source", "shown"), IN_HTML_AND_MARKDOWN)
def test_html_keeps_its_meaning_in_every_format(source, shown, name, folder):
    assert text_of(folder.page(source, name)) == shown


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        *((sign, sign) for sign in "✅❌✓—∞"),
        ('<img src="a.svg" alt="Yes">', "Yes"),
        ('<img src="/icons/check.svg">', "✓"),
        ('<svg aria-label="Included"><path/></svg>', "Included"),
        ("<svg><title>No</title></svg>", "No"),
        ('<svg class="lucide lucide-x" aria-hidden="true"></svg>', "✗"),
        ('<i class="fa-solid fa-check fa-2x"></i>', "✓"),
        ('<svg aria-hidden="true"></svg><span class="sr-only">Not included</span>', "Not included"),
        ('<span aria-hidden="true">✔</span>', "✔"),
        ('<input type="checkbox" checked disabled>', "[x]"),
    ],
)
def test_a_sign_stays_in_its_cell(cell, shown, folder):
    html = f"<table><tr><th>A<th>B<tr><td>SSO<td>{cell}</table>"
    for name, source in (("a.html", html), ("a.md", table("A,B", f"SSO,{cell}"))):
        text = text_of(folder.page(source, name))
        assert " ".join(text.splitlines()[-1].split()) == f"| SSO | {shown} |"
        (folder.path / name).unlink()


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            '<button aria-controls="a">Norway?</button><div id="a" hidden>On Fridays.</div><p hidden>Unsaid.',
            "Norway?\n\nOn Fridays.",
        ),
        ('<div class="faq"><p>Norway?</p><p style="display:none">Yes.</p></div>', "Norway?\n\nYes."),
        (
            '<p>Text.</p><button aria-haspopup aria-controls="m">Share</button><ul id="m" hidden><li>X',
            "Text.",
        ),
        ("<div><button>Copy</button><pre>ls</pre></div>", "```\nls\n```"),
        (
            '<div role="tablist"><button role="tab">Debian</button><button role="tab">Fedora</button></div>'
            '<div role="tabpanel">apt</div><div role="tabpanel" hidden>dnf</div>',
            "Debian\n\napt\n\nFedora\n\ndnf",
        ),
        (
            '<nav class="nav-tabs"><a href="#b">B</a><a href="#a">A</a></nav>'
            '<div><div class="tab-pane" id="a">one</div><div class="tab-pane" id="b">two</div></div>',
            "A\n\none\n\nB\n\ntwo",
        ),
        (
            '<div class="tabbed-labels"><label>A</label><label>B</label></div><div><div class="tabbed-block">'
            '<div class="tabbed-labels"><label>C</label></div><div><div class="tabbed-block">one</div></div>'
            '</div><div class="tabbed-block">two</div></div>',
            "A\n\nC\n\none\n\nB\n\ntwo",
        ),
        (
            '<p role="tablist"><a role="tab">A</a><a role="tab" aria-selected="true">B</a></p>'
            '<div role="tabpanel">two</div>',
            "B\n\ntwo",
        ),
        (
            '<p>It is $20<sup><a href="#fn1">1</a></sup>.</p><h2>More</h2><p>Text.</p>'
            '<footer><ol><li id="fn1">Before tax. <a href="#fnref1">↩</a></li></ol></footer>',
            "It is $20⁽¹⁾.\n\n⁽¹⁾ Before tax.\n\nText.",
        ),
        (
            '<p>As <script type="math/tex">n^2</script> or <span class="math">\\(2^n\\)</span>',
            "As $n^2$ or $2^n$",
        ),
        ("<p>Call __init__ with 2*3*4, a_b or *args.", r"Call \_\_init\_\_ with 2\*3\*4, a_b or *args."),
        ("<del><p>Old.</p><ul><li>Older</li></ul></del>", "~~Old.~~\n\n- ~~Older~~"),
        ("<ul><li>Tea<ul><li>Green</ul><li>Rice</ul>", "- Tea\n   - Green\n- Rice"),
        ('<p class="flex"><span>Seats</span><span>5</span><span>$20</span></p>', "Seats 5 $20"),
        ('<p>10<span style="vertical-align: super">6</span>', "10⁶"),
        (
            '<div role="table"><div role="row"><i role="columnheader">A</i><i role="columnheader">B</i></div>'
            '<div role="row"><span role="cell">1</span><span role="cell">5</span></div></div>',
            table("A,B", "1,5"),
        ),
        ('<x-details summary="Is it free?">Yes.</x-details>', "Is it free? Yes."),
        ('<p>Port <input value="80" readonly>, 5<sup>[6]</sup>', "Port 80, 5⁽⁶⁾"),
        ('<ul><li><b aria-hidden="true">❌</b> SSO <b aria-hidden="true">→</b></ul>', "- ❌ SSO"),
        ('<div aria-label="Caution"><p aria-hidden="true">Caution</p>Hot.</div>', "Caution\n\nHot."),
        ('<p>Up to <a href="#n">10<sup>2</sup></a>.', "Up to 10²."),
        ("<blockquote>Be brief.<footer>Lu Yu</footer></blockquote>", "Be brief.\n\nLu Yu"),
        ('<p>Sync<span class="badge">Beta</span>.', "Sync Beta."),
        (
            "<table><tr><th>Name<th>Use<tr><td>ls<td><pre>ls\n-l</pre></table>",
            "Name: ls\n\nUse:\n\n```\nls\n-l\n```",
        ),
    ],
)
def test_a_built_page_keeps_its_meaning(source, shown, folder):
    assert text_of(folder.page(source, "page.html")) == shown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "It is $20[^tax].\n\n## More\n\nText.\n\n[^tax]: Before tax.",
            "It is $20⁽¹⁾.\n\n⁽¹⁾ Before tax.\n\nText.",
        ),
        ("~~It is *free*. It is fast.~~ No. 1~2 or 3~4.", "~~It is free.~~ ~~It is fast.~~ No. 1~2 or 3~4."),
        ("<del>\n\nOld.\n\n</del>\n\nNew.", "~~Old.~~\n\nNew."),
        ("It is {--free--} {++cheap++}, {~~5~>3~~}.", "It is ~~free~~ cheap, ~~5~~ 3."),
        ("H~2~O and 10^6^, with $a^2 + b_1$.", "H₂O and 10⁶, with $a^2 + b_1$."),
        ("A `Vec` is a List<T> of 2<sup>8</sup>.", "A `Vec` is a List of 2⁸."),
        ("SSO :white_check_mark: API :material-close: a:b:c", "SSO ✅ API ✗ a:b:c"),
        ("Spout \n:   It pours.\n\n    Slowly.", "Spout: It pours.\n\nSlowly."),
        ('<div markdown="1">\nUse `<b>`.\n</div>', "Use `<b>`."),
        ("## Pro: $20 a month\n\n## Comments\n\n## Free\n\nText.", "Pro: $20 a month\n\nText."),
        ("<div>It is $20[^a].</div>\n\nText.\n\n[^a]: Net.", "It is $20⁽¹⁾.\n\n⁽¹⁾ Net.\n\nText."),
        ("!!! danger\n    It burns.", "Danger\n\nIt burns."),
        (":::warning\nIt burns.\n:::", "Warning\n\nIt burns."),
        ("> [!WARNING]\n> It burns.", "> Warning:\n> It burns."),
        ('{{< callout type="error" >}}It burns.{{< /callout >}}', "Error: It burns."),
        (
            '{{< tabs >}}\n{{< tab name="Linux" >}}apt{{< /tab >}}\n{{% tab "Windows" %}}winget{{% /tab %}}\n'
            '{{< tab header="macOS" >}}brew{{< /tab >}}\n{{< /tabs >}}',
            "Linux: apt\n\nWindows: winget\n\nmacOS: brew",
        ),
        (
            '{{< tabs items="A,B" >}}\n{{< tab >}}one{{< /tab >}}\n{{< tab >}}two{{< /tab >}}',
            "A: one\n\nB: two",
        ),
        ('{% include warning.html content="It burns." %}', "Warning: It burns."),
        ('{{< locked "hunter2" password="a b" >}}\nText.', "Text."),
        ('Sync <Badge type="tip" text="Beta" /> works.', "Sync Beta works."),
        ("```sh [npm]\nnpm i\n```", "npm\n\n```sh\nnpm i\n```"),
        ('```js title="a.js"\nx\n```', "a.js\n\n```js\nx\n```"),
        ("{% codeblock lang:sh %}\nls *.a *.b\n{% endcodeblock %}", "```sh\nls *.a *.b\n```"),
    ],
)
def test_markdown_keeps_its_meaning(source, shown, folder):
    assert text_of(folder.page(source)) == shown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            '<ParamField query="limit" type="integer" default={20} required>\n  Rows.\n</ParamField>',
            "limit (type: integer, default: 20, required)\n\nRows.",
        ),
        ('<Card title="Pro" price="$20" href="/pro" className="a b" cols={2} />', "Pro (price: $20)"),
        ('<LinkCard\n  title="Sync"\n  description="Runs hourly."\n/>', "Sync: Runs hourly."),
        ('<Aside type="caution">\nIt burns.\n</Aside>', "Caution\n\nIt burns."),
        ("<Tabs items={['A', 'B']}>\n<Tabs.Tab>one</Tabs.Tab>\n<Tabs.Tab>two</Tabs.Tab>", "A: one\n\nB: two"),
        ('<TabItem value="npm">\n\none\n\n</TabItem>', "npm\n\none"),
        ("<Faq items={[{question: 'Norway?', answer: 'On Fridays.'}]} />", "Norway? On Fridays."),
        ("<TypeTable type={{ size: { type: 'number', default: 5 } }} />", "size (type: number, default: 5)."),
        ('SSO <Icon icon="check" />, API <XIcon />', "SSO ✓, API ✗"),
    ],
)
def test_a_components_attributes_are_read(source, shown, folder):
    assert text_of(folder.page(source, "page.mdx")) == shown


@pytest.mark.parametrize(
    ("name", "source", "heading", "anchor"),
    [
        ("a.md", "## CO<sub>2</sub> levels", "CO₂ levels", "co2-levels"),
        ("a.mdx", '## Sync <Badge text="Beta" />', "Sync Beta", "sync"),
        ("a.md", '## Sync <Badge text="Beta" /> {#s}', "Sync Beta", "s"),
        (
            "a.html",
            '<section id="descaling"><span id="id1"></span><h2>Descaling</h2>',
            "Descaling",
            "descaling",
        ),
        ("a.html", '<div class="section" id="old">\n<h2>Old</h2>', "Old", "old"),
        ("a.html", '<p>Before.</p><a name="t"></a><h2>Target</h2>', "Target", "t"),
        (
            "a.html",
            '<h2 id="comments"><button aria-expanded="false">Comments</button></h2>',
            "Comments",
            "comments",
        ),
        ("a.html", '<dl><dt id="a.run"><span class="descname">run</span>()</dt><dd>', "run", "a.run"),
    ],
)
def test_a_heading_keeps_its_words_and_its_id(name, source, heading, anchor, folder):
    chunk = folder.page(f"{source}\n\nText.", name).chunks[-1]
    assert (chunk.headings, chunk.anchor) == ((heading,), anchor)


@pytest.mark.parametrize(
    ("files", "source"),
    [
        ({"_config.yml": "plan: {price: 20}"}, "It is {{ site.plan.price }}."),
        ({}, "It is {{ page.price }}."),
        ({}, 'It is {{< param "price" >}}.'),
        ({}, "It is {frontMatter.price}."),
        ({}, "export const cost = '20';\n\nIt is {cost}."),
    ],
)
def test_a_variable_is_given_its_value(files, source, folder):
    name = "page.md" if "{{" in source else "page.mdx"
    assert text_of(folder.write(files).page(f"---\nprice: 20\n---\n{source}", name)) == "It is 20."


def test_only_liquid_reads_raw_tags_inside_a_fence(folder):
    source = "---\ntitle: A\n---\n```\n{% raw %}{{ a }}{% endraw %}\n```"
    assert text_of(folder.page(source)) == "```\n{% raw %}{{ a }}{% endraw %}\n```"
    assert text_of(folder.write({"_config.yml": "title: B"}).page(source)) == "```\n{{ a }}\n```"


def test_a_label_is_in_the_same_passage_as_what_it_labels(folder):
    page = folder.page(f'=== "Debian"\n    {"Use apt. " * 90}\n=== "Fedora"\n    {"Use dnf. " * 90}')
    assert [chunk.text[:15] for chunk in page.chunks] == ["Debian\n\nUse apt", "Fedora\n\nUse dnf"]


def test_a_table_in_a_cell_is_a_sentence_a_row_and_a_long_row_keeps_its_label(folder):
    fields = "".join(
        f"<tr><td>field{n}</td><td>Holds value number {n} of the contact</td></tr>" for n in range(30)
    )
    inner = f"<table><tr><th>Name</th><th>Use</th></tr>{fields}</table>"

    page = folder.page(f"| Option | About |\n|---|---|\n| contact | Who to ask. {inner} |")

    assert len(page.chunks) > 1
    assert all(re.fullmatch(r"\| Option.*\n.*\n\| contact \| [^|]+ \|", chunk.text) for chunk in page.chunks)
    assert "Name: field29, Use: Holds value number 29 of the contact." in page.chunks[-1].text


def test_merged_cells_may_not_multiply_a_page(folder):
    source = f"<table><tr><td rowspan=0 colspan=99>{'word ' * 2000}" + "<tr><td>1" * 2000
    assert "merged cells" in folder.page(source, "a.html").reason
