"""What every section of the settings has in common."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from autoresearch.text.globs import globs_of, split_list
from autoresearch.values import Value


def _listed(value: object) -> object:
    return split_list(value) if isinstance(value, str) else value


def _whole(value: object) -> object:
    return [value] if isinstance(value, str) else value


OneOrMany = BeforeValidator(_listed, json_schema_input_type=str | list[str])
Names = Annotated[tuple[str, ...], OneOrMany]
Scripts = Annotated[tuple[str, ...], BeforeValidator(_whole, json_schema_input_type=str | list[str])]
Globs = Annotated[Names, AfterValidator(globs_of)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Section(Value):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, data: Any) -> Any:
        """A key left empty, as when everything under it is commented out, keeps its default."""
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
