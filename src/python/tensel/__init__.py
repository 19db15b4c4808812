"""PyTorch's tensors, small and fast. `import tensel as torch` runs tensor code."""

# Importing `typing` would take as long as all of this package, so every module defines its own
# TYPE_CHECKING.
# ruff: noqa: F403
# isort: skip_file
from math import e as e, inf as inf, nan as nan, pi as pi

from tensel import _C
from tensel._C import Generator as Generator, Size as Size, Tensor as Tensor
from tensel._constants import *
from tensel._declared.top import *
from tensel._creation import *
from tensel._dtypes import *
from tensel._exchange import *
from tensel._files import *
from tensel._legacy import *
from tensel._runtime import *
from tensel._tensor_str import *
from tensel.functional import *
from tensel.storage import *
from tensel import _methods as _methods, cuda as cuda, linalg as linalg, nn as nn
from tensel import return_types as return_types, special as special

__version__ = _C.version
newaxis = None
