"""A backtest's or a report's JSON, read back."""

from pathlib import Path
from typing import Self

from autoresearch.domain.outcomes import TrackRecord
from autoresearch.errors import UsageError
from autoresearch.state.record import Record
from autoresearch.text.decoding import decode_text

_MOST_BYTES = 200_000_000


class TrackRecordFile(Record, TrackRecord):
    NAME = "The report's file"

    @classmethod
    def load(cls, file: Path) -> Self:
        remedy = "Give the folder that `autoresearch backtest` wrote, or the JSON that it printed."
        try:
            if file.stat().st_size > _MOST_BYTES:
                raise UsageError(f"{file} is over {_MOST_BYTES:,} bytes.", remedy)
            # PowerShell saves a command's output as UTF-16.
            return cls.model_validate_json(decode_text(file.read_bytes()))
        except OSError as error:
            raise UsageError(f"{file} cannot be read: {error.strerror}.", remedy) from error
        except ValueError as error:
            raise UsageError(f"{file} is not the result of a backtest or a report.", remedy) from error
