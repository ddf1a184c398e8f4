"""Which data a run uses."""

from cookref.runtime.params import Params


class DataParams(Params):
    section = "data"

    corpus: str | tuple[str, ...]
    videos: str | None
    boxes: str | tuple[str, ...] | None
    segments: str | None
    drop_pronouns: bool

    @property
    def corpora(self) -> tuple[str, ...]:
        return (self.corpus,) if isinstance(self.corpus, str) else self.corpus

    @property
    def box_files(self) -> tuple[str, ...]:
        return (self.boxes,) if isinstance(self.boxes, str) else self.boxes or ()
