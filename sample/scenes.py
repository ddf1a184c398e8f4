"""Drawing food on a worktop, and saving the pictures as a video."""

import random
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import av
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, FPS = 640, 360, 5
FOODS = {
    "apple": "🍎", "avocado": "🥑", "bacon": "🥓", "banana": "🍌", "bread": "🍞",
    "broccoli": "🥦", "butter": "🧈", "carrot": "🥕", "cheese": "🧀", "chicken": "🍗",
    "chili": "🌶", "corn": "🌽", "cucumber": "🥒", "eggplant": "🍆", "egg": "🥚",
    "garlic": "🧄", "grape": "🍇", "honey": "🍯", "lemon": "🍋", "lettuce": "🥬",
    "milk": "🥛", "mushroom": "🍄", "onion": "🧅", "peach": "🍑", "peanut": "🥜",
    "pear": "🍐", "pepper": "🫑", "pineapple": "🍍", "potato": "🥔", "rice": "🍚",
    "salt": "🧂", "shrimp": "🦐", "steak": "🥩", "strawberr": "🍓", "tomato": "🍅",
    "pan": "🍳", "pot": "🍲", "bowl": "🥣", "salad": "🥗", "sandwich": "🥪",
}  # fmt: skip
_PLACES = [(110, 95), (320, 95), (530, 95), (110, 265), (320, 265), (530, 265)]
_WORKTOPS = [(196, 164, 124), (150, 160, 170), (205, 200, 190), (120, 95, 75)]

Placed = dict[str, tuple[int, int, int, int]]


@cache
def sprite(food: str) -> Image.Image:
    """From the font Noto Color Emoji, which has bitmaps at one size only."""
    font = ImageFont.truetype("NotoColorEmoji.ttf", 109)
    image = Image.new("RGBA", (160, 160))
    ImageDraw.Draw(image).text((8, 8), FOODS[food], font=font, embedded_color=True)
    return image.crop(image.getbbox())


def scene(foods: Sequence[str], worktop: int, rng: random.Random) -> tuple[Image.Image, Placed]:
    """Each food at a random place and size, with its box."""
    image = Image.new("RGB", (WIDTH, HEIGHT), _WORKTOPS[worktop % len(_WORKTOPS)])
    boxes: Placed = {}
    for food, (x, y) in zip(foods, rng.sample(_PLACES, len(foods)), strict=True):
        scale = rng.uniform(0.9, 1.25)
        own = sprite(food).resize([round(side * scale) for side in sprite(food).size])
        left = x + rng.randint(-20, 20) - own.width // 2
        top = y + rng.randint(-8, 8) - own.height // 2
        image.paste(own, (left, top), own)
        boxes[food] = left, top, left + own.width, top + own.height
    return image, boxes


def close_up(food: str, worktop: int, rng: random.Random) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), _WORKTOPS[worktop % len(_WORKTOPS)])
    scale = rng.uniform(1.9, 2.3)
    own = sprite(food).resize([round(side * scale) for side in sprite(food).size])
    left = (WIDTH - own.width) // 2 + rng.randint(-30, 30)
    image.paste(own, (left, (HEIGHT - own.height) // 2), own)
    return image


def write_video(frames: Iterable[Image.Image], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", FPS, {"crf": "26"}, width=WIDTH, height=HEIGHT)
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_image(frame)))
        file.mux(stream.encode())
