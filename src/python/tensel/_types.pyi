"""Names for annotations. No such module exists at run time."""

import os
from collections.abc import Sequence
from typing import TypeAlias

from typing_extensions import Buffer as Buffer

from tensel._constants import device, dtype

Number: TypeAlias = bool | int | float
Ints: TypeAlias = int | Sequence[int]
DeviceLike: TypeAlias = device | str | int
DtypeLike: TypeAlias = dtype | type[float] | type[int] | type[bool]
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
