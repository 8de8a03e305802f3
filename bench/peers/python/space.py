"""Reads a Katib search space, for every peer."""
from dataclasses import dataclass, field

DOUBLE, INT = 1, 2
LOG_UNIFORM, LOG_NORMAL = 2, 4


@dataclass
class Parameter:
    name: str
    kind: str  # "double", "int", "ordered" or "categorical"
    low: float = 0
    high: float = 0
    step: float | None = None
    log: bool = False
    entries: list[str] = field(default_factory=list)

    def write(self, value: float) -> str:
        """Peers hold a list's entry as its index."""
        if self.entries:
            return self.entries[int(value)]
        value = min(max(value, self.low), self.high)
        return str(round(value)) if self.kind == "int" else repr(float(value))


def read_parameter(spec) -> Parameter:
    space = spec.feasible_space
    if spec.parameter_type not in (DOUBLE, INT):
        try:
            return Parameter(spec.name, "ordered", entries=sorted(space.list, key=float))
        except ValueError:
            return Parameter(spec.name, "categorical", entries=list(space.list))
    return Parameter(
        spec.name,
        "int" if spec.parameter_type == INT else "double",
        float(space.min),
        float(space.max),
        float(space.step) if space.step else None,
        space.distribution in (LOG_UNIFORM, LOG_NORMAL),
    )
