"""What became of a capture's frames."""

from dataclasses import dataclass, field
from pathlib import Path

from depthlift.align.alignment import Alignment
from depthlift.core.errors import in_command_terms
from depthlift.core.units import depth_span, unit_name
from depthlift.jobs.job import Progress
from depthlift.jobs.records import Record


@dataclass
class CaptureReport:
    """Printing it gives what the command prints.

    Attributes:
        alignment: pooled over the capture, if it was looked for and could be told.
        notes: what the capture lacks, and what was not used, kept or removed.
        records: the finished frames, by name.
        skipped: how many of those an earlier run had finished.
        errors: why each of the other frames failed, by name.
        pose_change: the furthest that refining moved a camera, in metres, if poses were refined.
        several_views: whether the frames helped each other.
        product: what a single output file holds.
    """

    app: str
    output: Path
    alignment: Alignment | None
    notes: list[str] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    skipped: int = 0
    errors: dict[str, str] = field(default_factory=dict)
    pose_change: float | None = None
    several_views: bool = False
    product: str | None = None

    @property
    def total(self) -> int:
        return len(self.records) + len(self.errors)

    def add(self, frame: Progress) -> None:
        if frame.record:
            self.records[frame.name] = frame.record
            self.skipped += frame.skipped
        else:
            self.errors[frame.name] = str(frame.error)

    def __str__(self) -> str:
        lines = [f"{self.app}, {self.total} frame{'s' * (self.total > 1)}"]
        if self.alignment:
            lines.append(f"alignment: {self.alignment}")
        if self.several_views:
            lines.append("scan: depth from several views")
        if self.pose_change is not None:
            lines.append(f"scan: poses moved by up to {1000 * self.pose_change:.0f} mm")
        if self.product:
            lines.append(f"{self.output}: {self.product}")
        elif self.records:
            lines.append(f"{self.output}: {self._summary()}")
        return "\n".join([*lines, *(f"note: {in_command_terms(note)}" for note in self.notes)])

    def _summary(self) -> str:
        records = list(self.records.values())
        low, high = min(r.span[0] for r in records), max(r.span[1] for r in records)
        metres, unguided = records[0].metres, sum(not record.guided for record in records)
        in_metres = self.output.suffix.lower() == ".mcap" and records[0].saved_as != "png"
        assumed = metres and records[0].assumed
        facts = (
            f"{len(records) - self.skipped} written",
            self.skipped and f"{self.skipped} already done",
            depth_span(low, high, metres),
            metres and f"written in {unit_name(1 if in_metres else metres)}",
            assumed and "assuming that 16-bit input is in mm and floats in m",
            unguided and f"{unguided} without their photo, which was blank or did not match",
        )
        return ", ".join(str(fact) for fact in facts if fact)
