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
    sound=None,
    sound_first=0,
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
        if sound:
            _add_silence(file, sound, sound_first, first + len(numbers))
        for number in numbers:
            image = np.rot90(picture(number), -1) if turned else picture(number)[:, ::squeeze]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = number - numbers[0] + first, Fraction(1, FPS)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def _add_silence(file, codec, first, last):
    stream = file.add_stream(codec, 48_000, layout="mono")
    samples = np.zeros((1, (last - first) * 48_000 // FPS), np.int16)
    frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
    frame.sample_rate, frame.time_base = 48_000, Fraction(1, 48_000)
    frame.pts = first * 48_000 // FPS
    file.mux([*stream.encode(frame), *stream.encode()])


def write_frame(path, frame, turn=None, **tags):
    """A video of one frame, stored without loss."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", FPS, {"qp": "0", "preset": "ultrafast"})
        stream.width, stream.height = frame.width, frame.height
        stream.pix_fmt = frame.format.name
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
            setattr(frame, name, value)
        if turn:
            stream.set_display_rotation(*turn)
        file.mux([*stream.encode(frame), *stream.encode()])
    return path
