"""Small videos whose frames show their own number, in ten bits, with a red top left corner."""

from fractions import Fraction

import av
import numpy as np

FPS = 25


def picture(number):
    image = np.zeros((180, 320, 3), np.uint8)
    image[:30, :30, 0] = 255
    image[60:120] = np.repeat([255 * (number >> bit & 1) for bit in range(10)], 32)[None, :, None]
    return image


def number_of(image):
    assert image.shape == (180, 320, 3) and image.dtype == np.uint8
    assert image[8, 8, 0] > 180 > 80 > image[8, 8, 1]
    return sum(int(image[90, 32 * bit + 16].mean() > 128) << bit for bit in range(10))


def write_clip(
    path,
    numbers=range(100),
    codec="libx264",
    pixels="yuv420p",
    first=0,
    turned=False,
    squeeze=1,
    format=None,
    **options,
):
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", format, settings) as file:
        stream = file.add_stream(codec, FPS, {"g": "20"} | options)
        stream.pix_fmt, stream.bit_rate = pixels, 400_000
        stream.width, stream.height = (180, 320) if turned else (320 // squeeze, 180)
        stream.codec_context.sample_aspect_ratio = Fraction(squeeze)
        if turned:
            stream.set_display_rotation(90)
        for number in numbers:
            image = np.rot90(picture(number), -1) if turned else picture(number)[:, ::squeeze]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = number - numbers[0] + first, Fraction(1, FPS)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path
