namespace: tensel
doc: Evenly spaced values.
operators:
  - op: arange(Scalar end, *, TensorOptions options=None) -> Tensor
    doc: 0, 1, 2 and so on, below end.
    composite: arange

  - op: arange(Scalar start, Scalar end, *, TensorOptions options=None) -> Tensor
    doc: start, start + 1 and so on, below end.
    composite: arange

  - op: arange(Scalar start, Scalar end, Scalar step, *, TensorOptions options=None) -> Tensor
    doc: start, start + step and so on, short of end. The dtype is int64 if all three are integers.
    composite: arange

  # Element i is start + i * step, computed in int64 if both are integers and otherwise in double.
  - op: progression(int count, Scalar start, Scalar step, TensorOptions options) -> Tensor
    internal: true
    dtypes: numeric
    kernel: [cpu]
