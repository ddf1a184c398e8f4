"""Whole files, as people save them, and real recipes."""

import re
import zipfile

import pytest

from cookref.reading.language import identify
from cookref.reading.recipe_files import read_string
from tests.reading.support import entries, texts

# Each has its text, its ingredients and its steps.
SAVED = {
    "copied from a blog": (
        "Plum cake\nPrep Time 10 minutes mins\nServings 8 slices\n\nIngredients\n1x 2x 3x\n▢ 6 plums\n▢ ½ cup sugar\n\n"
        "Cook Mode\n\nDirections\nStep 1\nHalve the plums.\n\nPhoto by Ann\nAdvertisement\n\nStep 2\nBake them.\n\nNotes\nIt keeps.",
        ["6 plums", "½ cup sugar"],
        ["Halve the plums.", "Bake them."],
    ),
    "a social post": (
        "Green pasta ✨\n\nINGREDIENTS 👇\n🧄 4 cloves garlic\n🍝 250g pasta\n\nMETHOD 👇\n1️⃣ Boil the pasta\n2️⃣ Fry the garlic\n\n#pasta #dinner",
        ["4 cloves garlic", "250g pasta"],
        ["Boil the pasta", "Fry the garlic"],
    ),
    "a note-taking app": (
        "---\ntags:\n  - schnell\n---\n# Spätzle\n#rezept\n\n**Zutaten:**\n- [ ] 400 g [[Spätzle]]\n\n**Zubereitung:**\n"
        "1) Spätzle **kochen**.\n2) Mit [Käse](k.md) ==heiß== schichten. %%prüfen%%\n\n![fertig](a.jpg)",
        ["400 g Spätzle"],
        ["Spätzle kochen.", "Mit Käse heiß schichten."],
    ),
    "a fact over two lines": (
        "# Dal\n\nCooking time:\n25 minutes\n\nIngredients\n- 1 cup lentils\n\nWhat to do\na) Rinse the lentils.\nb) Boil them.",
        ["1 cup lentils"],
        ["Rinse the lentils.", "Boil them."],
    ),
    "Roman numerals": ("I. Heat the oil.\nII. Add cumin.", [], ["Heat the oil.", "Add cumin."]),
    "a unit's full stop": ("Soak the dates for 20 min.\nStone them.", [], ["Soak the dates for 20 min.", "Stone them."]),
    "wrapped before a number": (
        "Pour it into a tin and bake at 180 C for\n25 minutes. Leave to cool.",
        [],
        ["Pour it into a tin and bake at 180 C for 25 minutes.", "Leave to cool."],
    ),
    "wrapped before a German noun": (
        "Die Birnen vierteln und zusammen mit den grob gehackten\nWalnüssen in eine Form legen.\nAlles backen.",
        [],
        ["Die Birnen vierteln und zusammen mit den grob gehackten Walnüssen in eine Form legen.", "Alles backen."],
    ),
    "a German portal": (
        "Linsensuppe\n4,6 (21 Bewertungen)\nArbeitszeit ca. 20 Minuten\nSchwierigkeitsgrad normal\n\nZutaten für 4 Portionen\n250 g\tLinsen\nn. B.\tEssig\n\nZubereitung\nArbeitszeit ca. 20 Minuten\n"
        "Koch-/Backzeit ca. 1 Stunde 5 Minuten\n\nLinsen waschen. Ca. 45 Min. kochen.",
        ["250 g Linsen", "n. B. Essig"],
        ["Linsen waschen.", "Ca. 45 Min. kochen."],
    ),
    "labelled parts": (
        "Apfelkuchen\n\nTeig:\n200 g Mehl\n100 g Butter\n\nBelag:\n4 Äpfel\netwas Zimt\n\nMehl und Butter verkneten.\nÄpfel auflegen.",
        ["200 g Mehl", "100 g Butter", "4 Äpfel", "etwas Zimt"],
        ["Mehl und Butter verkneten.", "Äpfel auflegen."],
    ),
    "a Turkish portal": (
        "Çorba Tarifi\n\nHazırlık: 10 dk\n\nÇorba Tarifi İçin Malzemeler\n1 adet soğan\nTuz\n\nÜzeri için;\n2 kaşık tereyağı\n\n"
        "Çorba Tarifinin Yapılışı\n1-Soğanı kavuralım.\n2-Tereyağını eritelim.\n\nPüf Noktası: Kısık ateş kullanın.",
        ["1 adet soğan", "Tuz", "2 kaşık tereyağı"],
        ["Soğanı kavuralım.", "Tereyağını eritelim."],
    ),
    "no step's number": ("Ingredients\n5-Spice powder\n\nMethod\nToast it.", ["5-Spice powder"], ["Toast it."]),
}  # fmt: skip


@pytest.mark.parametrize("kind", SAVED)
def test_a_saved_recipe(read, kind):
    text, ingredients, steps = SAVED[kind]
    recipe = read(text)
    assert (entries(recipe), texts(recipe)) == (ingredients, steps)


@pytest.mark.parametrize(("language", "count"), [("en", 361), ("de", 174)])
def test_real_recipes(real_data, language, count):
    with zipfile.ZipFile(real_data / "open-recipes" / f"{language}.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".md")]
        recipes = [read_string(archive.read(name).decode(), name) for name in names]
    assert len(recipes) == count
    for recipe in recipes:
        assert recipe.ingredients, recipe.id
        assert identify(recipe, ["en", "de", "tr"]) == language, recipe.id
        for text in texts(recipe) + entries(recipe):
            assert not re.search(r"\*\*\w|\]\(|\{\{|http|^#|^- |Prep time", text), recipe.id
