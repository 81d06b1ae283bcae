"""The one check that stored JSON has the shape of a typed record."""

from typing import TypeVar, cast

from saslm.errors import InputError

Shape = TypeVar("Shape")


class ShapeError(InputError):
    """A stored result lacks a field, or has one of the wrong type. Another program may have written it."""


def checked(value: object, shape: type[Shape], name: str) -> Shape:
    """`value` itself, once it is known to fit `shape`: a TypedDict, or a list of them. Other keys stay.

    `name` says which part of the file it is, such as `summary` or `items`.
    """
    converted(value, shape, name)
    return cast(Shape, value)


def converted(value: object, shape: type[Shape], name: str) -> Shape:
    """`value` as a `shape`, which may be a dataclass. Keys that it does not have are dropped."""
    import msgspec

    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        cause = f"its {name!r} is not as saslm writes it ({error})"
        raise ShapeError(cause, "Give the file as the command wrote it.") from None
