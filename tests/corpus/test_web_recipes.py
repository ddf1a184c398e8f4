"""The corpora of recipes as people write them."""

import json
from dataclasses import replace

import pytest

from cookref import CookrefError
from cookref.corpus.downloads import public_name
from cookref.corpus.loading import load_corpus
from cookref.corpus.model_labelled import WRITTEN
from cookref.corpus.store import read_corpus, write_corpus
from cookref.evaluate.actions import count_edges
from tests.support import links

# Form, part of speech, tag, head and label.
FLOW_GRAPH = """Chop VV0 B-Ac 5 t|the AT O 0 root|leek NN1 B-F 1 t|and CC O 0 root|fry VV0 B-Ac 13 t|. . O 0 root
Boil VV0 B-Ac 10 f-eq|rice NN1 B-F 7 t|. . O 0 root|Rice NN1 B-F 13 d|: : O 0 root|now RT O 0 root|mix VV0 B-Ac 0 root"""


def conllu(rows):
    cells = (row.split() for row in rows.replace("\n", "|").split("|"))
    return "".join(
        f"{n}\t{form}\t_\t{part}\t{tag}\t_\t{head}\t{label}\t_\t_\n"
        for n, (form, part, tag, head, label) in enumerate(cells, start=1)
    )


def edges(recipe):
    verbs = {own.id: recipe.steps[n].text[slice(*own.verb)] for n, own in recipe.actions()}
    return [(verbs[source], verbs[own.id]) for _, own in recipe.actions() for source in own.inputs]


def test_an_edge_is_a_path_through_no_other_action(tmp_path):
    (tmp_path / "dev.conllu").write_text(conllu(FLOW_GRAPH))
    (recipe,) = load_corpus([tmp_path]).split("dev")
    assert edges(recipe) == [("Chop", "fry"), ("fry", "mix"), ("Boil", "mix")]
    assert count_edges([(recipe, recipe)], long=True).gold == 1


def test_risec_gives_the_sources_of_unspoken_objects(tmp_path):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev" / "7.txt").write_bytes(b"1) Chop leeks.\r\n2) Fry.\r\n")
    (tmp_path / "dev" / "7.ann").write_text(
        "T1\tAC 3 7\tChop\nT2\tFOOD 8 13\tleeks\nT3\tAC 19 22\tFry\n"
        "R1\tArg_PPT Arg1:T1 Arg2:T2\nR2\tArg_PPT_X Arg1:T3 Arg2:T1\n"
    )
    (recipe,) = load_corpus([tmp_path]).recipes
    assert [step.text for step in recipe.steps] == ["Chop leeks.", "Fry."]
    assert (edges(recipe), links(recipe)) == ([("Chop", "Fry")], [(1, "", 0)])


def reciperef(key, *sentences):
    relations = ["Coreference", "Ingredient_with-state-change_associated", "Ingredient_without-state-change_associated"]  # fmt: skip
    content = {"doc_key": key, "sentences": [own.split() for own in sentences]}
    return json.dumps(content | dict.fromkeys(relations, ()) | {"Transformed": [[[[5, 5]], [[1, 2]]]]})  # fmt: skip


def test_a_near_copy_of_a_held_out_recipe_is_not_trained_on(tmp_path):
    first, second = "Chop the leeks .", "Fry them in butter until they are soft ."
    (tmp_path / "dev.english.jsonlines").write_text(reciperef("held", first, second))
    (tmp_path / "train.english.jsonlines").write_text(
        reciperef("copy", first, second.replace("soft", "brown"))
        + "\n"
        + reciperef("other", "Peel two pears .", "Poach them .")
    )
    corpus = load_corpus([tmp_path])
    (recipe,) = corpus.split("train")
    assert links(recipe) == [(1, "them", "two pears")]
    assert [finding.action for finding in corpus.findings] == ["left out"]


@pytest.mark.parametrize("name", ["train.conllu", "train.english.jsonlines"])
def test_a_damaged_file_is_named_with_its_line(tmp_path, name):
    (tmp_path / name).write_text("1\tChop\n")
    with pytest.raises(CookrefError, match=rf"{name}:1: .* unchanged"):
        load_corpus([tmp_path])


def test_the_tables_hold_actions_and_ingredient_lists(tmp_path):
    corpus = load_corpus([WRITTEN])
    assert {recipe.language for recipe in corpus.split("dev")} == {"en", "de", "tr"}
    write_corpus(corpus, tmp_path)
    assert read_corpus(tmp_path) == replace(corpus, findings=())


@pytest.mark.parametrize("name", ["flow_graphs", "risec", "reciperef"])
def test_the_published_files_have_the_pinned_hashes(real_data, name):
    assert public_name(real_data / name.replace("_", "-")) == name


@pytest.mark.parametrize(("language", "figure"), [("en", 83.6), ("de", 73.6)])
def test_each_action_feeding_the_next_scores_as_measured_elsewhere(real_data, language, figure):
    def chained(recipe):
        actions = [own for _, own in recipe.actions()]
        inputs = [(), *((own.id,) for own in actions)]
        return recipe.with_actions(map(lambda own, ids: replace(own, inputs=ids), actions, inputs))

    test = load_corpus([real_data / "flow-graphs"]).split("test")
    pairs = [(own, chained(own)) for own in test if own.language == language]
    assert count_edges(pairs).f1 == pytest.approx(figure, abs=0.05)
    assert count_edges(pairs, long=True).f1 == 0
