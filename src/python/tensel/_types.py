"""Names for annotations."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from tensel._constants import device, dtype

if TYPE_CHECKING:
    from typing_extensions import Buffer as Buffer
else:
    Buffer = object

Number: TypeAlias = bool | int | float
Ints: TypeAlias = int | Sequence[int]
DeviceLike: TypeAlias = device | str | int
DtypeLike: TypeAlias = dtype | type[float] | type[int] | type[bool]
