"""Colours and orientation, against the standards' formulas run forwards."""

from itertools import product

import av
import numpy as np
import pytest

from cookref.video import read_frames
from tests.video.clips import picture, write_frame

TOMATO = (208, 48, 32)
COLOURS = (TOMATO, (40, 160, 60), (50, 70, 200), (128, 128, 128), (0, 0, 0))
BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])


def pq(light):
    y = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * y) / (1 + 2392 / 128 * y)) ** (2523 / 32)


def hlg(light):
    scene = (light * 203 / 1000) ** (1 / 1.2)
    upper = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


def gamma(light):
    return light ** (1 / 2.4)


def shown(folder, signal, weights, size=(64, 64), **tags):
    """The colour read from a 10-bit video filled with one R'G'B' signal."""
    (red, green, blue), (kr, kb) = signal, weights
    luma = kr * red + (1 - kr - kb) * green + kb * blue
    chroma = np.array([(blue - luma) / (2 - 2 * kb), (red - luma) / (2 - 2 * kr)])
    is_full = tags.get("color_range") == 2
    yuv = [1023 * luma, *512 + 1023 * chroma] if is_full else [64 + 876 * luma, *512 + 896 * chroma]
    frame = av.VideoFrame(*size, "yuv444p10le")
    for plane, value in zip(frame.planes, yuv, strict=True):
        plane.update(np.full(plane.buffer_size // 2, round(value), np.uint16))
    path = write_frame(folder / "v.mp4", frame, **tags)
    (frame,) = read_frames(path, [0])
    assert frame.dtype == np.uint8 and frame.shape == (*size[::-1], 3)
    return frame[32, 32].tolist()


@pytest.mark.parametrize(
    ("curve", "gamut", "weights", "tags"),
    [
        (pq, TO_BT2020, BT2020, {"color_trc": 16, "color_primaries": 9, "colorspace": 9}),
        (pq, TO_BT2020, BT2020, {"color_trc": 16, "color_primaries": 9, "color_range": 2}),
        (pq, TO_BT2020, BT2020, {"color_trc": 16}),
        (pq, TO_P3, BT709, {"color_trc": 16, "color_primaries": 12, "colorspace": 1}),
        (hlg, TO_BT2020, BT2020, {"color_trc": 18, "color_primaries": 9, "colorspace": 9}),
        (hlg, np.eye(3), BT709, {"color_trc": 18, "color_primaries": 1, "colorspace": 1}),
        (gamma, TO_BT2020, BT2020, {"color_trc": 14, "color_primaries": 9, "colorspace": 9}),
        (gamma, TO_P3, BT709, {"color_trc": 1, "color_primaries": 12, "colorspace": 1}),
    ],
)
def test_hdr_and_wide_gamuts_keep_ordinary_colours(tmp_path, curve, gamut, weights, tags):
    for colour in COLOURS:
        signal = curve(gamut @ (np.array(colour) / 255) ** 2.4)
        assert shown(tmp_path, signal, weights, **tags) == pytest.approx(colour, abs=5)


@pytest.mark.parametrize(("curve", "transfer"), [(pq, 16), (hlg, 18)])
def test_highlights_are_squeezed_and_not_cut_off(tmp_path, curve, transfer):
    greys = [
        shown(tmp_path, curve(np.full(3, light)), BT2020, color_trc=transfer)[1]
        for light in (1.0, 1.5, 4.5)
    ]
    assert 235 < greys[0] < greys[1] < greys[2]


@pytest.mark.parametrize(
    ("size", "weights", "tags"),
    [
        ((1280, 536), BT709, {}),
        ((720, 1280), BT709, {}),
        ((960, 720), BT709, {}),
        ((720, 576), BT601, {}),
        ((360, 640), BT601, {}),
        ((1280, 720), BT601, {"colorspace": 6}),
        ((640, 360), BT709, {"colorspace": 1}),
    ],
)
def test_the_matrix_is_the_tagged_one_or_follows_the_size(tmp_path, size, weights, tags):
    colour = shown(tmp_path, np.array(TOMATO) / 255, weights, size, **tags)
    assert colour == pytest.approx(TOMATO, abs=2)


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_every_turn_and_mirror_is_applied(tmp_path, name):
    stored = picture(357)
    frame = av.VideoFrame.from_ndarray(stored, "rgb24").reformat(format="yuv444p")
    for quarters, across, down in product(range(4), (False, True), (False, True)):
        path = write_frame(tmp_path / name, frame, turn=(90 * quarters, across, down))
        expected = np.rot90(stored, quarters)[:: -1 if down else 1, :: -1 if across else 1]
        assert np.abs(read_frames(path, [0])[0].astype(int) - expected).max() < 4, (
            quarters,
            across,
            down,
        )
