"""The parts of SARIF 2.1.0 that we read."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class _Part(BaseModel):
    """Where there is no index, the format writes -1."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class Message(_Part):
    text: str = ""
    id: str = ""
    arguments: list[str] = []


class Properties(_Part):
    score: str | None = Field(None, validation_alias="security-severity")
    tags: list[str] = []


class Reference(_Part):
    id: str = ""
    name: str = ""
    index: int = -1
    tool_component: "Reference | None" = None


class Relationship(_Part):
    target: Reference


class Rule(_Part):
    id: str = ""
    help_uri: str | None = None
    short_description: Message = Message()
    message_strings: dict[str, Message] = {}
    default_configuration: dict[str, object] = {}
    relationships: list[Relationship] = []
    properties: Properties = Properties()


class Component(_Part):
    name: str
    rules: list[Rule] = []
    global_message_strings: dict[str, Message] = {}


class Tool(_Part):
    driver: Component
    extensions: list[Component] = []


class Address(_Part):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class Artifact(_Part):
    location: Address = Address()


class Region(_Part):
    start_line: int | None = None
    end_line: int | None = None


class Physical(_Part):
    artifact_location: Address = Address()
    region: Region = Region()


class Location(_Part):
    physical_location: Physical = Physical()


class Suppression(_Part):
    kind: str
    status: str = "accepted"
    location: Location = Location()


class Result(_Part):
    message: Message
    rule_id: str | None = None
    rule_index: int = -1
    rule: Reference = Reference()
    kind: str = "fail"
    level: str | None = None
    baseline_state: str = "new"
    locations: list[Location] = []
    suppressions: list[Suppression] | None = None
    properties: Properties = Properties()


class Invocation(_Part):
    execution_successful: bool = True


class Run(_Part):
    tool: Tool
    results: list[Result] | None = None
    invocations: list[Invocation] = []
    artifacts: list[Artifact] = []
    original_uri_base_ids: dict[str, Address] = {}


class Log(_Part):
    version: Literal["2.1.0"]
    runs: list[Run]
