"""The reader of LoCoMo files, on a made-up conversation."""

import json

import pytest

from graph.errors import InvalidInput
from memory.demo.locomo import LocomoQuestion, read_locomo


@pytest.fixture
def read(tmp_path):
    def written(text="I opened a café.", category=1, encoding="utf-8"):
        turn = {"speaker": "Zoë", "dia_id": "D1:1", "text": text}
        talk = {"session_1_date_time": "1:56 pm on 8 May, 2023", "session_1": [turn]}
        questions = [{"question": "What opened?", "evidence": ["D1:1"], "category": category}]
        path = tmp_path / "locomo.json"
        path.write_text(json.dumps([{"conversation": talk, "qa": questions}], ensure_ascii=False), encoding)
        return read_locomo(path)

    return written


def test_a_file_saved_another_way_gives_the_same_conversation(read):
    assert read()[0].questions == [LocomoQuestion("What opened?", {"D1:1"}, 1)]
    assert read(category="1", encoding="utf-16") == read()


@pytest.mark.parametrize(("change", "cause"), [({"text": None}, "D1:1"), ({"category": "n/a"}, "category")])
def test_a_bad_value_is_refused_by_name(read, change, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(**change)
