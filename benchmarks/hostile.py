"""Whether each parser and escaper takes linear time on text that is built to slow it."""

import gc
import signal
import time
from contextlib import suppress

from benchmarks.measure import Row
from tests.support.parsers import COMMON, MEGABYTE, PARSERS

STEP = 8
"""Linear work grows by this much between the two sizes, and quadratic work by its square."""
MOST_GROWTH = 20
MOST_SECONDS = 30
SHORTEST_TIME = 0.005
"""The ratio of shorter times is noise."""


def _text(piece, size):
    """The ends keep white space from being stripped, and make a pattern fail as late as it can."""
    body = "".join(piece.replace("§", f"{n:06}") for n in range(size // len(piece.replace("§", "000000"))))
    return ("." * piece.isspace() + body)[: size - 5] + "abcd!"


def _give_up(*_):
    raise TimeoutError


def _seconds(parser, piece, size):
    text = _text(piece, size)
    gc.collect()
    gc.disable()
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    started = time.process_time()
    with suppress(TimeoutError):
        parser.answer(text)
    seconds = time.process_time() - started
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    gc.enable()
    return seconds


def _measure(parser, piece):
    """The growth, and the longest time."""
    small, large = (_seconds(parser, piece, size) for size in (MEGABYTE // STEP, MEGABYTE))
    at_limit = _seconds(parser, piece, parser.limit) if parser.limit < MEGABYTE else 0
    return large / max(small, SHORTEST_TIME), max(large, at_limit)


def rows(folder):
    signal.signal(signal.SIGVTALRM, _give_up)
    gc.freeze()
    for name, parser in PARSERS.items():
        parser.answer("a")
        measured = {piece: _measure(parser, piece) for piece in (*COMMON, *parser.pieces)}
        growth, seconds = map(max, zip(*measured.values(), strict=True))
        slow = [piece for piece, (g, s) in measured.items() if g > MOST_GROWTH or s >= MOST_SECONDS]
        figures = f"{len(measured)} shapes, {growth:.1f}x, {seconds:.2f} s" + f", on {slow}" * bool(slow)
        yield Row(name, figures, f"{MOST_GROWTH}x, {MOST_SECONDS} s", not slow)
