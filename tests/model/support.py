"""Values that the model tests share."""

import pytest
from pydantic import BaseModel, Field

from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Prefix, Question, Tool, ToolError


class Verdict(BaseModel):
    score: int = Field(ge=0, le=10)


class FileName(BaseModel):
    path: str


def read_file(parameters):
    if parameters.path != "app.py":
        raise ToolError(f"{parameters.path} does not exist")
    return "print('hello')"


GOOD = {"score": 7}
READ = Tool("read_file", "Read a file.", FileName, read_file)
PREFIX = Prefix("You review code.", "x = 1\n" * 1000, Verdict)
WITH_TOOLS = Prefix(PREFIX.system, PREFIX.context, Verdict, (READ,), "tree-1")
QUESTION = Question("analysis/security", "Is it safe?")


def questions(count):
    return [Question(f"seat/{number}", str(number)) for number in range(count)]


def failure(model, prefix=PREFIX, question=QUESTION):
    with pytest.raises(ModelError) as caught:
        model.ask(prefix, question)
    return caught.value
