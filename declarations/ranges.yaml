namespace: tensel
doc: Evenly spaced values, and windows.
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

  - op: linspace(Scalar start, Scalar end, int steps, *, TensorOptions options=None) -> Tensor
    doc: steps evenly spaced values from start to end, both included.
    composite: linspace

  - op: linspace(Tensor start, Tensor end, int steps, *, TensorOptions options=None) -> Tensor
    doc: The same, with both ends in 0-dim tensors.
    composite: linspace

  - op: linspace(Tensor start, Scalar end, int steps, *, TensorOptions options=None) -> Tensor
    doc: The same, with start in a 0-dim tensor.
    composite: linspace

  - op: linspace(Scalar start, Tensor end, int steps, *, TensorOptions options=None) -> Tensor
    doc: The same, with end in a 0-dim tensor.
    composite: linspace

  - op: logspace(Scalar start, Scalar end, int steps, float base=10.0, *, TensorOptions options=None) -> Tensor
    doc: base to the power of steps evenly spaced values from start to end.
    composite: logspace

  - op: logspace(Tensor start, Tensor end, int steps, float base=10.0, *, TensorOptions options=None) -> Tensor
    doc: The same, with both ends in 0-dim tensors.
    composite: logspace

  - op: logspace(Tensor start, Scalar end, int steps, float base=10.0, *, TensorOptions options=None) -> Tensor
    doc: The same, with start in a 0-dim tensor.
    composite: logspace

  - op: logspace(Scalar start, Tensor end, int steps, float base=10.0, *, TensorOptions options=None) -> Tensor
    doc: The same, with end in a 0-dim tensor.
    composite: logspace

  - op: hann_window(int window_length, *, TensorOptions options=None) -> Tensor
    doc: A periodic Hann window.
    composite: hann_window

  - op: hann_window(int window_length, bool periodic, *, TensorOptions options=None) -> Tensor
    doc: A Hann window, periodic for spectra or symmetric for filters.
    composite: hann_window

  - op: hamming_window(int window_length, *, TensorOptions options=None) -> Tensor
    doc: A periodic Hamming window.
    composite: hamming_window

  - op: hamming_window(int window_length, bool periodic, *, TensorOptions options=None) -> Tensor
    doc: A Hamming window, periodic for spectra or symmetric for filters.
    composite: hamming_window

  - op: hamming_window(int window_length, bool periodic, float alpha, *, TensorOptions options=None) -> Tensor
    doc: alpha - 0.46 cos(x) over one turn.
    composite: hamming_window

  - op: hamming_window(int window_length, bool periodic, float alpha, float beta, *, TensorOptions options=None) -> Tensor
    doc: alpha - beta cos(x) over one turn.
    composite: hamming_window

  # Element i is start + i * step, computed in int64 if both are integers and otherwise in double.
  - op: progression(int count, Scalar start, Scalar step, TensorOptions options) -> Tensor
    internal: true
    dtypes: numeric
    kernel: [cpu, cuda]

  # In double: start + i * step for i < count / 2, and end - (count - 1 - i) * step from there on.
  - op: progression_between(int count, float start, float end, float step, TensorOptions options) -> Tensor
    internal: true
    dtypes: numeric
    kernel: [cpu, cuda]
