"""Written steps in what is said and seen. The texts are model-written."""

from itertools import combinations_with_replacement, pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cookref import Recipe, Segment, Step
from cookref.evaluate.placing_scores import score_placing
from cookref.speech.placing import PictureEvidence, place
from cookref.speech.step_layouts import chances
from tests.speech.support import spoken, written

SAID = {
    "en": """Hello everybody and welcome back, it's so good to see you again.
        We were away on holiday last week, and the weather was awful.
        So first I'm going to peel these potatoes,
        and just cut them into nice little cubes like this.
        Now they go into a pot of salted water,
        and we let that boil for about fifteen minutes.
        By the way, don't forget to subscribe to the channel.
        Meanwhile I've got some bacon here, which goes in the pan,
        and we fry that until it's really crispy.
        My neighbour always comes over when she smells it.
        Okay, for the dressing we whisk some mustard with vinegar,
        and a good splash of oil, keep whisking.
        Then everything goes in a big bowl, toss it well,
        and sprinkle a few chives over the top.
        That's all for today, thanks for watching, see you next time.""",
    "de": """Hallo ihr Lieben und willkommen zurück, schön, dass ihr da seid.
        Wir waren letzte Woche im Urlaub, und das Wetter war furchtbar.
        Also, zuerst schäle ich mal die Kartoffeln,
        und schneide sie einfach in schöne kleine Würfel.
        Die kommen jetzt in einen Topf mit Salzwasser,
        und das lassen wir ungefähr fünfzehn Minuten kochen.
        Vergesst übrigens nicht, den Kanal zu abonnieren.
        Inzwischen habe ich hier Speck, der kommt in die Pfanne,
        und den braten wir, bis er richtig knusprig ist.
        Meine Nachbarin kommt immer rüber, wenn sie das riecht.
        So, für das Dressing verrühren wir etwas Senf mit Essig,
        und einem guten Schuss Öl, immer weiter rühren.
        Dann kommt alles in eine große Schüssel, gut mischen,
        und ein bisschen Schnittlauch darüber streuen.
        Das war es für heute, danke fürs Zuschauen, bis bald.""",
    "tr": """Herkese merhaba arkadaşlar, kanalıma hoş geldiniz.
        Geçen hafta tatildeydik ve hava çok kötüydü.
        Öncelikle patateslerimizin kabuklarını soyuyorum,
        ve bu şekilde küçük küpler halinde doğruyorum.
        Şimdi tuzlu su dolu tencereye alıyoruz,
        yaklaşık on beş dakika kadar haşlıyoruz.
        Bu arada kanalıma abone olmayı unutmayın.
        Diğer tarafta pastırmalarımızı tavaya koyuyorum,
        iyice çıtır olana kadar kızartıyoruz.
        Komşum kokusunu alınca hemen bize gelir.
        Evet, sosu için biraz hardalla sirkeyi çırpıyoruz,
        biraz da yağ ekleyip çırpmaya devam ediyoruz.
        Sonra hepsini büyük bir kasede güzelce karıştırıyoruz,
        üzerine de biraz taze soğan serpiyoruz.
        Bugünlük bu kadar, izlediğiniz için teşekkürler, hoşça kalın.""",
}
SALAD = {
    "en": ["Peel and dice the potatoes.", "Boil in salted water for 15 minutes.", "Fry the bacon until crisp.", "Whisk mustard, vinegar and oil.", "Toss everything in a bowl and top with chives."],
    "de": ["Kartoffeln schälen und würfeln.", "In Salzwasser 15 Minuten kochen.", "Den Speck knusprig braten.", "Senf, Essig und Öl verrühren.", "Alles in einer Schüssel mischen und mit Schnittlauch bestreuen."],
    "tr": ["Patatesleri soyup küp küp doğrayın.", "Tuzlu suda 15 dakika haşlayın.", "Pastırmayı çıtır olana kadar kızartın.", "Hardal, sirke ve yağı çırpın.", "Hepsini bir kasede karıştırıp taze soğan serpin."],
}  # fmt: skip
CAKE = {
    "en": ["Cream the butter with the sugar.", "Beat in the eggs.", "Fold in flour and cocoa.", "Pour the batter into a tin.", "Bake for 40 minutes."],
    "de": ["Butter und Zucker schaumig schlagen.", "Die Eier unterrühren.", "Mehl und Kakao unterheben.", "Den Teig in eine Form füllen.", "40 Minuten backen."],
    "tr": ["Tereyağını şekerle çırpın.", "Yumurtaları ekleyin.", "Unu ve kakaoyu katın.", "Hamuru kalıba dökün.", "Fırında 40 dakika pişirin."],
}  # fmt: skip
TRUE = [(12, 24), (24, 36), (42, 54), (60, 72), (72, 84)]
LAG = 3  # Cooks speak before they act.


def segments(recipe):
    return [step.segment for step in recipe.steps]


def hits(recipe, true=TRUE):
    return sum(
        bool(own) and start <= (own.start_seconds + own.end_seconds) / 2 < end + LAG
        for own, (start, end) in zip(segments(recipe), true, strict=True)
    )


def picture_evidence(shown=None, true=TRUE):
    times = np.arange(90) + 0.5
    similarity = np.array([(start <= times) & (times < end) for start, end in true], np.float32)
    return PictureEvidence(times.tolist(), 90, similarity, shown and np.array(shown, np.float32))


@pytest.mark.parametrize(("language", "words_a_cue"), list(product(SAID, [None, 3])))
def test_steps_are_placed_in_order_however_the_captions_are_cut(language, words_a_cue):
    captions = spoken(SAID[language], language, words_a_cue)
    placed = place(written(*SALAD[language], language=language), None, captions)
    assert hits(placed) == 5 and all(own.estimated for own in segments(placed))
    assert all(a.end_seconds <= b.start_seconds for a, b in pairwise(segments(placed)))


@pytest.mark.parametrize("language", SAID)
def test_another_dish_gets_no_times(language):
    cake = written(*CAKE[language], language=language)
    assert not any(segments(place(cake, None, spoken(SAID[language], language))))


@pytest.mark.parametrize(("recipe", "captions"), [("en", "de"), ("de", "tr"), ("tr", "en")])
def test_captions_in_another_language_still_place_most_steps(recipe, captions):
    placed = place(written(*SALAD[recipe], language=recipe), None, spoken(SAID[captions], captions))
    assert all(segments(placed)) and hits(placed) >= 3


def test_paragraphs_are_placed():
    steps = SALAD["en"]
    recipe = written(" ".join(steps[:2]), steps[2], " ".join(steps[3:]))
    assert hits(place(recipe, None, spoken(SAID["en"])), [(12, 36), (42, 54), (60, 84)]) == 3


def test_a_step_that_is_never_told_gets_no_time():
    steps = [*SALAD["en"][:2], "Grill the pineapple and the shrimp.", *SALAD["en"][2:]]
    own = segments(place(written(*steps), None, spoken(SAID["en"])))
    assert [number for number, segment in enumerate(own) if not segment] == [2]


def test_pictures_alone_leave_out_a_step_or_the_whole_recipe():
    salad = written(*SALAD["en"])
    assert hits(place(salad, picture_evidence())) == 5
    assert hits(one := place(salad, picture_evidence([0.9, 0.9, 0.02, 0.9, 0.9]))) == 4
    assert one.steps[2].segment is None
    assert not any(segments(place(salad, picture_evidence([0.05, 0.05, 0.2, 0.05, 0.05]))))


def test_speech_and_pictures_are_weighed_together():
    salad, cake, captions = written(*SALAD["en"]), written(*CAKE["en"]), spoken(SAID["en"])
    assert hits(place(salad, picture_evidence([0.07] * 5), captions)) == 5
    assert not any(segments(place(cake, picture_evidence([0.3] * 5), captions)))
    assert hits(place(cake, picture_evidence([0.8] * 5), captions)) == 5
    assert (
        hits(place(cake, picture_evidence([0.15] * 5), spoken("Hello, and welcome to my channel!")))
        == 5
    )
    late = picture_evidence(true=[(start + 5, end + 5) for start, end in TRUE])
    starts = [
        sum(own.start_seconds for own in segments(place(salad, seen, captions)))
        for seen in (picture_evidence(), late)
    ]
    assert starts[0] < starts[1]


@pytest.mark.parametrize("said", ["Potatoes", "!", SAID["en"]], ids=["word", "mark", "talk"])
@pytest.mark.parametrize("steps", [["Peel the potatoes."], ["...", "Peel potatoes."] * 40], ids=len)
def test_odd_shapes_give_ordered_times_or_none(said, steps):
    own = list(filter(None, segments(place(written(*steps), None, spoken(said)))))
    assert all(a.end_seconds <= b.start_seconds for a, b in pairwise(own))


@settings(max_examples=25)
@given(st.integers(1, 3), st.integers(3, 6), st.integers(0, 99))
def test_the_chances_are_those_of_all_layouts(steps, ticks, seed):
    scores = 3 * torch.randn(steps, 3, ticks, generator=torch.Generator().manual_seed(seed))
    inside, total = torch.zeros(steps, ticks).double(), 0
    for layout in product(combinations_with_replacement(range(ticks), 2), repeat=steps):
        if all(a[1] < b[0] for a, b in pairwise(layout)):
            runs = zip(scores.double(), layout, strict=True)
            weight = sum(s[0, a : b + 1].sum() + s[1, a] + s[2, b] for s, (a, b) in runs).exp()
            total += weight
            for row, (first, last) in zip(inside, layout, strict=True):
                row[first : last + 1] += weight
    own = chances(scores)
    torch.testing.assert_close(own.inside, inside / total)
    bounds = [0, *own.spans().flatten().tolist(), ticks]
    assert all(a <= b + 1e-6 for a, b in pairwise(bounds))


def test_the_scores_count_a_refused_recipe_as_wrong():
    def timed(id, steps):
        own = (
            Step(text, segment=Segment(a, b + LAG))
            for text, (a, b) in zip(steps, TRUE, strict=True)
        )
        return Recipe(id, tuple(own), "en")

    captions = spoken(SAID["en"])
    pairs = [(timed("salad", SALAD["en"]), captions), (timed("cake", CAKE["en"]), captions)]
    scores = {name: (own["percent"], own["count"]) for name, own in score_placing(pairs).items()}
    assert scores == {"placed": (50, 10), "other_dish_noticed": (50, 2), "own_refused": (50, 2)}
    assert "other_dish_noticed" not in score_placing(pairs, {"salad": "1", "cake": "1"})
