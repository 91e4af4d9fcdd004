"""Replies as models write them. All are made up, after the formats of each family's chat template."""

import json

import pytest

from chat.corpus.queries import Hit, PageRef
from chat.pipeline import attribution, citations, critic, echoes, markers, prompting, refusals
from chat.pipeline.reasoning import without_reasoning
from tests.support.model_server import GOOD_CRITIQUE

ANSWER = "Backups are kept for 30 days [1]."


def hit(title, text, *headings):
    return Hit(PageRef(title, f"https://a.example/{title}", title, "", "en", ""), headings, "", text, "", 0)


EVIDENCE = [
    hit("Backups", "Backups are kept for 30 days, and are encrypted at rest."),
    hit("Scripts", "The first argument is in `args[1]`. Wrap it in an <evidence> element.", "Arguments"),
]
ONE, TWO = "[[1]](https://a.example/Backups)", "[[2]](https://a.example/Scripts)"


def published(draft):
    return citations.publish_draft(markers.tidied(draft, EVIDENCE), EVIDENCE)[0]


@pytest.mark.parametrize(
    "form",
    [
        "<|channel>thought\nPlan.<channel|>{}<turn|>",
        "Plan.<channel|>{}",
        "<|channel|>analysis<|message|>Plan.<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "analysisWe plan.assistantfinal{}",
        "[THINK]Plan.[/THINK]{}",
        "◁think▷Plan.◁/think▷{}",
        "<seed:think>Plan.<seed:cot_budget_reflect>More.</seed:cot_budget_reflect></seed:think>{}",
        "<mm:think>Plan.</mm:think>{}",
        "<|START_THINKING|>Plan.<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
        "<|begin_of_thought|>Plan.<|end_of_thought|>\n<|begin_of_solution|>{}<|end_of_solution|>",
        "<|think|>Plan.<|end|><|begin|>assistant<|content|>{}",
        "<|inner_prefix|>Plan.<|inner_suffix|>{}",
        "<unused94>thought\nPlan.<unused95>{}<end_of_turn>",
        "<think>Plan.</think>\n<answer>\n{}\n</answer>",
        "<think>Plan.</think><response>{}</response>",
        "<think>Plan.</think><|begin_of_box|>{}<|end_of_box|>",
        "<think>Plan <think>twice</think> over.</think>{}<｜end▁of▁sentence｜>",
        "Plan:\n```py\nx = 1\n</think>\n{}",
        "<thought>Plan.</thought>{}<|im_end|>",
        "Here is my thought process:\nPlan.\nHere is my response:\n{}",
        "Here are my reasoning steps: Plan.\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
        "Thinking...\nPlan.\n...done thinking.\n\n{}",
        "## Thinking\n\nPlan.\n\n## Final Response\n\n{}",
        "**Reasoning:** Plan.\n\n**Answer:** {}",
        "```thinking\nPlan.\n```\n{}",
        '<details type="reasoning"><summary>Thought for 2 seconds</summary>Plan.</details>\n{}',
    ],
)
def test_reasoning_goes_under_any_familys_marks(form):
    assert without_reasoning(form.format(ANSWER)) == ANSWER


@pytest.mark.parametrize(
    "reply", ["<|channel>thought\nPlan", "[THINK]Plan", "<|channel|>analysis<|message|>Plan"]
)
def test_reasoning_that_never_ends_leaves_nothing(reply):
    assert without_reasoning(reply) == ""


@pytest.mark.parametrize(
    "answer",
    [
        "It writes `<think>Plan.</think>` first, and ends on `<|im_end|>` [1].",
        "It looks like this [1]:\n\n```\n<think>Plan.</think>\nHello<|im_end|>\n```",
        "The <response> element holds a <thinkpad> [1].",
        "Analysis shows that it works [1].",
        "Thinking in types helps [1].\n\nAnswers come later.",
        "Read [think](https://a.example/) [1].",
    ],
)
def test_an_answer_about_such_marks_is_left_whole(answer):
    assert without_reasoning(answer) == answer


@pytest.mark.parametrize(
    "style",
    [
        *(
            "【1†L1-L3】",
            "【1†source】",
            "【1:0†backups.md】",
            "[1†L4]",
            "［１］",
            "[ 1 ]",
            "[#1]",
            "[^1]",
            "[¹]",
        ),
        *(
            "[Source: 1]",
            "[doc1]",
            "[Document 1]",
            "[cite: 1]",
            "[citation:1]",
            "[ref_1]",
            "[S1]",
            "[1, p. 3]",
        ),
        *(
            "(Source 1)",
            "(see passage 1)",
            "（来源1）",
            "[證據 1]",
            "<sup>1</sup>",
            "<sup>[1]</sup>",
            "<cite>1</cite>",
        ),
    ],
)
def test_a_citation_is_read_in_any_common_style(style):
    assert published(f"Kept for 30 days {style}.") == f"Kept for 30 days {ONE}."


@pytest.mark.parametrize(
    ("draft", "answer"),
    [
        ("Both [Sources 1 and 2].", f"Both {ONE}{TWO}."),
        ("Both [source 1, source 2].", f"Both {ONE}{TWO}."),
        ("[cite_start]Kept [cite: 1, 2].", f"Kept {ONE}{TWO}."),
        ("Kept for 30 days.¹", f"Kept for 30 days.{ONE}"),
        ("Kept for 30 days[1][2].", f"Kept for 30 days{ONE}{TWO}."),
        ("Kept for 30 days[Source 1].", f"Kept for 30 days{ONE}."),
        ("It runs on Node.js[1].", f"It runs on Node.js{ONE}."),
        ("使用 Docker[1]，保留 30 天。[2]", f"使用 Docker{ONE}，保留 30 天。{TWO}"),
        (
            "[1] Kept for 30 days.\n[2] Run:\n```\n[1] 30\n```",
            f"Kept for 30 days. {ONE}\nRun {TWO}:\n```\n[1] 30\n```",
        ),
        ("Kept for 30 days.\n\n[1] Backups", f"Kept for 30 days.\n\n{ONE}"),
        ("There are 10² steps: (1) stop, (2) go [1].", f"There are 10² steps: (1) stop, (2) go {ONE}."),
    ],
)
def test_citations_are_read_wherever_they_stand(draft, answer):
    assert published(draft) == answer


@pytest.mark.parametrize(
    "code", ["args[1]", "rows[2][1]", "grid[0][2]", "row_ids[7]", "split()[2]", "Items[2].name"]
)
def test_an_index_is_no_citation(code):
    assert published(f"Read it from {code}. [1]") == f"Read it from {code}. {ONE}"


def test_what_the_evidence_shows_as_code_is_no_citation_even_alone():
    assert citations.cited(markers.tidied("Read it from args[1].", EVIDENCE)) == set()
    assert published("Read args[2] for the next one[1].") == f"Read `args[2]` for the next one{ONE}."


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, the evidence does not say in which region backups are kept.",
        "The provided context doesn't explicitly mention a region [1].",
        "Unfortunately, I couldn't find that. Please ask the support team.",
        "Based on the information provided, there is no mention of a region.",
        "I’m sorry. I don't have enough information to answer.",
        "The region is not specified in the provided documents.",
        "None of the passages names a region.",
        "The site contains no information about regions.",
        "No answer.",
        "**NO\\_ANSWER**",
        "[1] No_ANSWER\n\nThey may be kept anywhere.",
        "抱歉，提供的資料中沒有提到備份的區域。",
        "根据现有信息，无法回答这个问题。",
        "我找不到相關資訊。",
    ],
)
def test_a_refusal_in_prose_gives_up(reply):
    assert refusals.gives_up(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "The evidence does not say where, but backups are kept for 30 days [1].",
        "I could not find the region. Backups are kept for 30 days [1].",
        "Backups are kept for 30 days. The evidence does not say where.",
        "The free plan does not include backups [1].",
        "The site does not offer refunds [1].",
        "No, backups are not available on the free plan [1].",
        "There is no limit on their number [1].",
        "資料中沒有提到區域，但備份會保留 30 天 [1]。",
        "免費方案不提供備份 [1]。",
        "如果找不到文件，請重新安裝 [1]。",
    ],
)
def test_a_negative_or_partial_answer_does_not(reply):
    assert not refusals.gives_up(reply)


def critique(claims="[]", drift="false", end=""):
    scores = '"confidence": 0.9, "answer_relevance": 0.9, "intent_alignment": 0.9'
    return f'{{{scores}, "drift_detected": {drift}, "ungrounded_claims": {claims}{end}}}'


@pytest.mark.parametrize(
    "text",
    [
        *map(
            critique, ['["None"]', '["N/A"]', '"none."', "None", '[""]', "[null]", '["-"]', '["无"]', "false"]
        ),
        *map(critique, ['["No ungrounded claims found."]', '["All claims are supported by the evidence"]']),
        *(critique(drift=flag) for flag in ("False", '"no"', '"False"', "0")),
        critique(end=","),
        critique(end=' // all {fine}\n, "gaps": ["None",],'),
        critique().replace("0.9", '"0.9"'),
        critique().replace('"', ""),
        critique().replace("answer_relevance", "Answer Relevance"),
        str(GOOD_CRITIQUE),
        json.dumps({"critique": GOOD_CRITIQUE}),
    ],
)
def test_a_critique_is_read_as_it_was_meant(text):
    read = critic.read(text)

    assert (critic.objections(read), read.gaps) == ((), ())


@pytest.mark.parametrize(
    ("text", "objection"),
    [
        (critique('["None of the plans is free"]'), "None of the plans is free"),
        (critique('["No backups are made"]'), "No backups are made"),
        (critique('"It is free"'), "It is free"),
        (critique('[{"claim": "It is {free"}]'), "It is {free"),
        (critique(drift="True", end=","), "drifts"),
        (critique().removesuffix("]}"), "could not be read"),
    ],
)
def test_reading_kindly_loses_no_objection(text, objection):
    assert objection in " ".join(critic.objections(critic.read(text)))


def is_echo(draft, evidence=EVIDENCE):
    return echoes.is_echo(draft, evidence, "How long are backups kept?", "en")


@pytest.mark.parametrize(
    "draft",
    [
        prompting.numbered(EVIDENCE),
        "[1] Backups",
        "[1] Backups Backups are kept for 30 days, and are encrypted at rest.",
        "[2] Scripts > Arguments shows that it is the first.",
        f"<question>\nHow long?\n</question>\n{ANSWER}",
        f"{ANSWER}\nVisitor: And then?",
        f"{ANSWER}\n- Lead with the answer and keep it short. Use Markdown, and copy code exactly.",
        "The east wing opens at nine on Sundays [1].",
        "How long are backups kept? [1]",
    ],
)
def test_a_draft_that_repeats_its_prompt_is_an_echo(draft):
    assert is_echo(draft)


@pytest.mark.parametrize(
    "draft",
    [
        "Backups are kept for 30 days, and are encrypted at rest. [1]",
        f"{ANSWER}\n\nSources:\n[1] Backups",
        "Wrap it in an <evidence> element, or in `<question>` [2].",
        "Backups > 30 days old are deleted [1].",
    ],
)
def test_an_answer_may_share_words_with_its_prompt(draft):
    assert not is_echo(draft)


def test_a_whole_passage_pasted_is_an_echo_but_its_steps_are_not():
    lines = [f"Step {n} of the restore is to wait until the light turns green." for n in range(9)]
    prose, steps = " ".join(lines), "\n".join(f"- {line}" for line in lines)

    assert is_echo(f"{prose} [1]", [hit("Restoring", prose)])
    assert not is_echo(f"{steps} [1]", [hit("Restoring", steps)])


@pytest.mark.parametrize(
    ("draft", "cited"),
    [
        ("Your backups are kept for 30 days.", "Your backups are kept for 30 days. [1]"),
        ("Backups are kept encrypted. The first argument is:\n```\nargs\n```", "```\n\n[1][2]"),
        ("Backups are kept for 90 days.", None),
        ("Backups are kept safely in Norway, under a mountain, guarded for days by trolls.", None),
        ("Backups.", None),
    ],
)
def test_only_a_draft_in_the_evidences_words_is_cited_by_rule(draft, cited):
    found = attribution.cited(draft, EVIDENCE)

    assert found.endswith(cited) if cited else found is None
