"""The parts of SARIF 2.1.0 that we read."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class _Sarif(BaseModel):
    """Where there is no index, the format writes -1."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class Message(_Sarif):
    text: str = ""
    id: str = ""
    arguments: list[str] = []


class Properties(_Sarif):
    score: str | None = Field(None, validation_alias="security-severity")
    tags: list[str] = []


class RuleReference(_Sarif):
    id: str = ""
    name: str = ""
    index: int = -1
    tool_component: "RuleReference | None" = None


class Relationship(_Sarif):
    target: RuleReference


class SarifRule(_Sarif):
    id: str = ""
    help_uri: str | None = None
    short_description: Message = Message()
    message_strings: dict[str, Message] = {}
    default_configuration: dict[str, object] = {}
    relationships: list[Relationship] = []
    properties: Properties = Properties()


class Component(_Sarif):
    name: str
    rules: list[SarifRule] = []
    global_message_strings: dict[str, Message] = {}


class SarifTool(_Sarif):
    driver: Component
    extensions: list[Component] = []


class Address(_Sarif):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class Artifact(_Sarif):
    location: Address = Address()


class SarifRegion(_Sarif):
    start_line: int | None = None
    end_line: int | None = None


class Physical(_Sarif):
    artifact_location: Address = Address()
    region: SarifRegion = SarifRegion()


class Location(_Sarif):
    physical_location: Physical = Physical()


class Suppression(_Sarif):
    kind: str
    status: str = "accepted"
    location: Location = Location()


class SarifResult(_Sarif):
    message: Message
    rule_id: str | None = None
    rule_index: int = -1
    rule: RuleReference = RuleReference()
    kind: str = "fail"
    level: str | None = None
    baseline_state: str = "new"
    locations: list[Location] = []
    suppressions: list[Suppression] | None = None
    properties: Properties = Properties()


class Invocation(_Sarif):
    execution_successful: bool = True


class SarifRun(_Sarif):
    tool: SarifTool
    results: list[SarifResult] | None = None
    invocations: list[Invocation] = []
    artifacts: list[Artifact] = []
    original_uri_base_ids: dict[str, Address] = {}


class Log(_Sarif):
    version: Literal["2.1.0"]
    runs: list[SarifRun]
