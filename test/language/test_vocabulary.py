import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vln_robot import InputError
from vln_robot.execution.protocol import format_wordings, parse_wordings
from vln_robot.language.instruction import Instruction
from vln_robot.language.vocabulary import Vocabulary


@pytest.mark.parametrize("split", ["train", "val_seen", "val_unseen"])
def test_typed_text_gets_the_data_sets_ids(shared, split):
    data = json.loads(
        gzip.decompress((shared / f"data/vlnce/{split}/{split}.json.gz").read_bytes())
    )
    vocabulary = Vocabulary(data["instruction_vocab"]["word_list"])
    for instruction in (episode["instruction"] for episode in data["episodes"]):
        ids = vocabulary.encode(instruction["instruction_text"])
        assert (ids + [0] * 200)[:200] == instruction["instruction_tokens"]


@pytest.mark.parametrize(
    "typed",
    [
        "TURN LEFT, YOU'LL SEE THE KITCHEN. STOP.",
        "\ufeffTurn left,you’ll see the “kitchen”!\r\n\r\nStop...",
        "turn left you'll see the kitchen\nstop.",
        "Turn lfet, you'll see the kitchn. Stop.",
    ],
)
def test_careless_typing_reads_as_careful(navigator, typed):
    encode = navigator.vocabulary.encode
    assert encode(typed) == encode("Turn left, you'll see the kitchen. Stop.")


def test_a_word_unseen_in_training_lands_by_its_synonyms(navigator):
    vocabulary, vectors = navigator.vocabulary, navigator.bundle.weights()["text.embedding.weight"]
    (settee,) = vocabulary.encode("settee")
    assert settee >= vocabulary.core
    nearest = np.linalg.norm(vectors[: vocabulary.core] - vectors[settee], axis=1).argmin()
    assert vocabulary.words[nearest] in ("sofa", "couch")


def test_words_that_mean_nothing_to_the_model_are_reported(navigator):
    instruction = Instruction.from_text(
        "Pass the giraffe, the zorblax and the settee.", navigator.vocabulary
    )
    assert instruction.unknown_words == ("giraffe", "zorblax")


@given(text=st.text(max_size=60))
def test_any_text_is_tokens_or_a_clear_error(navigator, text):
    instruction = Instruction.from_text(f"{text} stop", navigator.vocabulary)
    assert len(instruction.words[0]) == len(instruction.tokens[0])
    assert all(0 < token < len(navigator.vocabulary) for token in instruction.tokens[0])


@pytest.mark.parametrize(
    ("wordings", "message"),
    [
        (" ", "empty"),
        (["turn left", ""], "empty"),
        ([], "0 wordings"),
        (["stop"] * 65, "65 wordings"),
        ("go " * 201, "201 tokens"),
        ("a" * 10**7, "too long"),
        ("去厨房.", "no word"),
        ([3], "list of texts"),
        ("democracy giraffe", "no word"),
    ],
    ids=range(9),
)
def test_a_bad_instruction_is_named(navigator, wordings, message):
    with pytest.raises(InputError, match=message):
        Instruction.from_text(wordings, navigator.vocabulary)


@pytest.mark.parametrize("tokens", [[5, 6], [[]], [[-1]], [[10**6]], [[1.5]]])
def test_bad_tokens_are_refused(navigator, tokens):
    with pytest.raises(InputError):
        Instruction.from_tokens(tokens, navigator.vocabulary)


@given(
    st.lists(
        st.text('ab[]",\n\\', min_size=1).map(lambda text: f"a{text}]"), min_size=1, max_size=3
    )
)
def test_wordings_survive_the_topic(wordings):
    assert parse_wordings(format_wordings(wordings)) == wordings
