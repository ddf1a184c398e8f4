import json

import pytest

from tests.support import SAMPLE, run

DEV = SAMPLE / "corpus" / "en_dev"


def test_files_and_standard_input_give_a_line_each_in_order(tmp_path):
    (tmp_path / "soup.txt").write_text("Peel an onion.\nChop it.\n")
    output = run(
        "cookref", "resolve", tmp_path / "soup.txt", "-", "--format", "json", input="Stir."
    )
    soup, piped = map(json.loads, output.splitlines())
    assert (soup["id"], piped["id"]) == ("soup", "stdin")
    it = soup["steps"][1]["mentions"][0]
    assert (it["kind"], it["start"], it["end"], it["antecedents"][0]["mention"]) == (
        "pronoun",
        5,
        7,
        "m0",
    )


def test_predictions_as_a_corpus_can_be_checked_and_scored(tmp_path):
    run(
        "cookref",
        "resolve",
        DEV,
        "--mentions",
        "gold",
        "--format",
        "vtt",
        "--output",
        tmp_path / "out",
    )
    assert "Nothing had to be repaired" in run("cookref", "check", tmp_path / "out")
    (tmp_path / "out" / "peach-shake.en.vtt").unlink()
    scores = json.loads(
        run("cookref", "score", SAMPLE / "corpus", tmp_path / "out", "--against", DEV)
    )["en"]
    assert scores["recipes"] == scores["recipes_predicted"] + 1 == len(list(DEV.iterdir()))
    assert scores["mentions"]["precision"] == 100
    assert (
        40 < scores["all"]["f1"] == pytest.approx(100 + scores["against"]["difference"], abs=0.02)
    )


def test_check_gives_the_file_and_line_of_a_fault(tmp_path):
    (tmp_path / "a.en.vtt").write_text(
        "00:01 --> 00:02\nANNOT: stir it\n[OBJECTS]: it (E2||E1||NI)\n"
    )
    assert "a.en.vtt:3: link to an id that does not exist" in run(
        "cookref", "check", tmp_path, fails=True
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["resolve", "absent.txt"], "absent.txt: no such file"),
        (["resolve", "a.txt", "--video", "absent.mp4"], "absent.mp4: no such video"),
        (["resolve", "a.txt", "--mentions", "gold"], "no mentions to keep"),
        (["resolve", "a.txt", "--output", "a.txt"], "one of the inputs"),
        (["resolve", "a.txt", "--model", "."], "config.json: no such file"),
        (["score", DEV, "a.txt"], "a.txt: not a readable zip"),
        (["init", "."], "not empty"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(tmp_path, arguments, message):
    (tmp_path / "a.txt").write_text("Stir.")
    assert message in run("cookref", *arguments, cwd=tmp_path, fails=True)
    assert (tmp_path / "a.txt").read_text() == "Stir."


def test_a_missing_encoder_is_named_with_the_remedy(tmp_path):
    output = run(
        "cookref",
        "resolve",
        input="Stir.",
        fails=True,
        HF_HUB_CACHE=str(tmp_path),
        HF_HUB_OFFLINE="1",
    )
    assert "FacebookAI/xlm-roberta-base" in output and "--encoder" in output


def test_an_id_cannot_lead_out_of_the_output_folder(tmp_path):
    step = {"annotations": [{"segment": [0, 1], "id": 0, "sentence": "stir"}]}
    run(
        "cookref",
        "resolve",
        "--output",
        tmp_path / "out",
        input=json.dumps({"database": {"../up": step}}),
    )
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "_._up.en.txt"]
