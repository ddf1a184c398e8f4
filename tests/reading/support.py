STEPS = ["Peel an onion.", "Chop it.", "Fry in butter."]


def texts(recipe):
    return [step.text for step in recipe.steps]


def entries(recipe):
    return [ingredient.text for ingredient in recipe.ingredients]


def times(recipe):
    return [s.segment and (s.segment.start_seconds, s.segment.end_seconds) for s in recipe.steps]
