"""The outline of one source file. Lines count from 1."""

from bisect import bisect_right

from autoresearch.values import Value


class Definition(Value):
    name: str
    qualified: str  # "Cart.total"; namespaces are left out, since some languages declare them per file
    kind: str  # function, method, class, interface, type, constant, macro or module
    start: int  # includes decorators and annotations
    end: int
    signature: str


class Reference(Value):
    """A call, construction or use of a type, by its last identifier."""

    name: str
    line: int


class Import(Value):
    module: str  # as the source spells it
    names: tuple[str, ...] = ()


class Field(Value):
    owner: str  # a qualified name
    name: str


class Route(Value):
    method: str
    path: str
    line: int
    handler: str = ""  # empty when it has no name
    guard: str = ""  # what looks like an access check; one applied elsewhere is not seen
    inputs: tuple[str, ...] = ()


class OrmModel(Value):
    """A class that is mapped to a database table."""

    name: str
    line: int
    fields: tuple[str, ...] = ()
    indexes: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()


class Flow(Value):
    """Outside input that reaches a sensitive call within one function."""

    source: str
    through: tuple[str, ...]  # the variables on the way
    sink: str
    kind: str  # SQL, shell, eval, file or network
    line: int


class Outline(Value):
    definitions: tuple[Definition, ...] = ()  # in order of their start, outer before inner
    references: tuple[Reference, ...] = ()
    imports: tuple[Import, ...] = ()
    fields: tuple[Field, ...] = ()
    routes: tuple[Route, ...] = ()
    models: tuple[OrmModel, ...] = ()
    flows: tuple[Flow, ...] = ()
    sinks: tuple[str, ...] = ()  # kinds of sensitive call that are given a computed value

    def enclosing(self, line: int) -> Definition | None:
        """The innermost definition that holds the line."""
        started = bisect_right(self.definitions, line, key=lambda definition: definition.start)
        for position in reversed(range(started)):
            if self.definitions[position].end >= line:
                return self.definitions[position]
        return None

    def by_line(self) -> dict[int, Definition]:
        """What `enclosing` says of every line, for callers with many lines to look up."""
        return {line: one for one in self.definitions for line in range(one.start, one.end + 1)}
