"""PyTorch's tensors, small and fast. `import tensel as torch` runs tensor code."""
# ruff: noqa: F403
# isort: skip_file

from tensel._C import Size as Size, Tensor as Tensor
from tensel._C import can_cast as can_cast, promote_types as promote_types
from tensel._C import get_num_threads as get_num_threads, set_num_threads as set_num_threads
from tensel._constants import *
from tensel._declared.top import *
from tensel._creation import *
from tensel.functional import *
from tensel import _methods, linalg, nn, return_types, special

half, float, double, short, int, long = float16, float32, float64, int16, int32, int64
