"""The base of every section of params.yaml."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from cookref.errors import CookrefError


class Params(BaseModel):
    """A frozen record that checks its values, which DVC does not. Defaults live in params.yaml."""

    model_config = ConfigDict(frozen=True, extra="forbid", protected_namespaces=())
    section: ClassVar[str]

    @classmethod
    def from_sections(cls, sections: dict[str, Any]) -> Self:
        """Pick this record's section out of the parsed params.yaml."""
        try:
            return cls.model_validate(sections.get(cls.section))
        except ValidationError as error:
            raise CookrefError(f"params.yaml: {describe(error, cls.section)}.") from None


def describe(error: ValidationError, *prefix: str) -> str:
    """Each bad field with its value and what is valid there."""
    faults = []
    for fault in error.errors():
        field = ".".join(map(str, (*prefix, *fault["loc"])))
        value = fault["input"]
        shown = f" is {value!r:.60}" if field and not isinstance(value, dict) else ""
        faults.append(f"{field}{shown}: {fault['msg']}".removeprefix(": "))
    return "; ".join(faults[:5])
