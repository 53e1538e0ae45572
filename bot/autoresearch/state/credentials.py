"""credentials.json, in the App's data folder."""

from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from autoresearch.state.record import Record


class Credentials(Record):
    model_config = ConfigDict(hide_input_in_errors=True)
    NAME = "credentials.json"

    app_id: Annotated[str, StringConstraints(strip_whitespace=True)]
    private_key: str = Field(repr=False)
    webhook_secret: Annotated[str, StringConstraints(strip_whitespace=True)] = Field(repr=False)
