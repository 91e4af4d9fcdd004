import pytest

from askai import doctor
from chat.providers.errors import ProviderError
from chat.turn.sample import RIGHT
from tests.support.model_server import GOOD_CRITIQUE

pytestmark = pytest.mark.usefixtures("site")
CAUGHT = GOOD_CRITIQUE | {"ungrounded_claims": ["14 days"]}
ZEROS = GOOD_CRITIQUE | {"confidence": 0, "answer_relevance": 0, "intent_alignment": 0}


def test_a_sound_model_is_fit_to_write_and_to_judge(with_model):
    with_model.script(writer=[RIGHT], critic=[GOOD_CRITIQUE, GOOD_CRITIQUE, CAUGHT])

    assert doctor.sample_turn().endswith("scripted is fit to write. scripted is fit to judge.")


def test_a_model_that_misses_the_answer_and_passes_anything_is_named(with_model):
    finding = doctor.sample_turn()

    assert "not fit to write: it missed the answer" in finding
    assert "not fit to judge: it passed a wrong answer" in finding


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        (
            {"writer": ["<evidence> 45 [2]"] * 3},
            "not fit to write: no draft was valid. It repeats the prompt",
        ),
        ({"writer": ["NO_ANSWER"]}, "not fit to write: it declined"),
        (
            {"writer": [RIGHT] * 3, "critic": [ZEROS] * 5},
            "is fit to write.*not fit to judge: it rejected a right",
        ),
    ],
)
def test_the_check_fails_when_visitors_would_get_no_written_answer(with_model, script, finding):
    with_model.script(**script)

    with pytest.raises(ProviderError, match=finding):
        doctor.sample_turn()
