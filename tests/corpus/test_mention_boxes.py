import gzip
import json

import pytest

from cookref import CookrefError, Recipe, Segment, Step
from cookref.corpus.box_sets import read_tracks
from cookref.corpus.mention_boxes import write_boxes
from cookref.corpus.scored_boxes import freeze, read_boxes
from tests.support import SOUP


def finding_it(folder):
    (folder / "RR").mkdir()
    (folder / "RR" / "soup.en.vtt").write_text(
        "annot: Peel an onion and chop it\nACTID: 0\nPRED: peel\n[DOBJ, food] salt (-1), onion (-1)\n\n"
        "annot: fry in butter\nACTID: 1\nPRED: fry\n[DOBJ, food]  (0)\n[PP, location, in]  (0)\n"
    )
    box = {"bboxes": [{"img": "soup/000006.jpg", "bbox": {"x": 64, "y": 36, "w": 256, "h": 144}}]}
    keys = ["(0, 0, 0)", "(0, 0, 1)", "(1, 0, 0)", "(1, 1, 0)"]
    (folder / "boxes.json").write_text(json.dumps({"soup": dict.fromkeys(keys, box)}))
    return read_tracks(folder / "boxes.json", None)


def test_finding_it_joins_by_sentence_and_phrase_and_not_by_time(tmp_path):
    outcomes = write_boxes(finding_it(tmp_path), [SOUP], tmp_path / "t")
    assert [(box.mention, box.time_seconds) for box in read_boxes(tmp_path / "t")] == [
        ("m0", 1.0),
        ("m2", 1.0),
    ]
    assert outcomes["finding-it: no mention has the phrase"] == 1
    assert outcomes["finding-it: an unspoken argument that is not the object"] == 1


@pytest.mark.parametrize(
    ("size", "fractions"), [((1280, 720), [0.1, 0.1, 0.5, 0.5]), ((320, 240), [0.2, 0.15, 1, 0.75])]
)
def test_finding_its_pixels_are_those_of_a_frame_at_most_360_high(tmp_path, size, fractions):
    write_boxes(finding_it(tmp_path), [SOUP], tmp_path / "t")
    boxes = read_boxes(tmp_path / "t")
    assert freeze(boxes, {1.2: size}, is_whole=False)[0].xyxy == pytest.approx(fractions)
    assert not freeze(boxes, {1.3: size}, is_whole=False)


def test_youcook2_bb_keeps_its_flags_and_needs_the_segments(tmp_path):
    flags = [(0, 0), (1, 0), (0, 1)]
    boxes = [
        {"xtl": 72, "ytl": 0, "xbr": 360, "ybr": 200, "occluded": a, "outside": b} for a, b in flags
    ]
    video = {
        "rwidth": 720,
        "rheight": 400,
        "segments": {"0": {"objects": [{"label": "onions", "boxes": boxes}]}},
    }
    path = tmp_path / "bb.json.gz"
    path.write_bytes(gzip.compress(json.dumps({"database": {"soup": video}}).encode()))
    with pytest.raises(CookrefError, match=r"data\.segments"):
        read_tracks(path, None)
    segments = {"soup": Recipe("soup", (Step("peel an onion", segment=Segment(10, 13)),))}
    write_boxes(read_tracks(path, segments), [SOUP], tmp_path / "t")
    frozen = freeze(
        read_boxes(tmp_path / "t"), dict.fromkeys([10.4, 11.5, 12.5], (640, 360)), is_whole=False
    )
    assert [(box.time_seconds, box.state) for box in frozen] == [
        (10.4, "visible"),
        (12.5, "outside"),
    ]
    assert frozen[0].xyxy == [0.1, 0, 0.5, 0.5]
