"""The record of every line that was repaired or dropped."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Finding:
    file: str
    line: int
    fault: str
    detail: str
    action: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.fault}: {self.detail!r:.120} ({self.action})"


@dataclass(frozen=True, slots=True)
class Audit:
    """Collects one file's findings."""

    file: str
    findings: list[Finding] = field(default_factory=list)

    def note(self, line: int, fault: str, detail: str, action: str) -> None:
        self.findings.append(Finding(self.file, line, fault, detail, action))


def summary(findings: Iterable[Finding]) -> str:
    counts = Counter((finding.fault, finding.action) for finding in findings)
    return "\n".join(f"{n:6}  {fault}: {action}" for (fault, action), n in counts.most_common())
