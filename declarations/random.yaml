namespace: tensel
doc: Random numbers. They depend on the generator's seed and offset, never on the thread count.
operators:
  - op: rand(IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: Uniform numbers from [0, 1).
    composite: rand

  - op: rand(IntListSize size, *, Generator? generator, TensorOptions options=None) -> Tensor
    doc: The same, from a generator.
    composite: rand

  - op: randn(IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: Normal numbers of mean 0 and variance 1.
    composite: randn

  - op: randn(IntListSize size, *, Generator? generator, TensorOptions options=None) -> Tensor
    doc: The same, from a generator.
    composite: randn

  - op: randint(int high, IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: Uniform integers from [0, high), int64 by default.
    composite: randint

  - op: randint(int high, IntListSize size, *, Generator? generator, TensorOptions options=None) -> Tensor
    doc: The same, from a generator.
    composite: randint

  - op: randint(int low, int high, IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: Uniform integers from [low, high), int64 by default.
    composite: randint

  - op: randint(int low, int high, IntListSize size, *, Generator? generator, TensorOptions options=None) -> Tensor
    doc: The same, from a generator.
    composite: randint

  - op: randperm(int n, *, TensorOptions options=None) -> Tensor
    doc: The integers from [0, n) in random order, int64 by default.
    composite: randperm

  - op: randperm(int n, *, Generator? generator, TensorOptions options=None) -> Tensor
    doc: The same, from a generator.
    composite: randperm

  - op: rand_like(Tensor self, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: rand with the sizes, layout and options of self.
    variants: [function]
    composite: rand_like

  - op: rand_like(Tensor self, *, Generator? generator, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: The same, from a generator.
    variants: [function]
    composite: rand_like

  - op: randn_like(Tensor self, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: randn with the sizes, layout and options of self.
    variants: [function]
    composite: randn_like

  - op: randn_like(Tensor self, *, Generator? generator, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: The same, from a generator.
    variants: [function]
    composite: randn_like

  - op: randint_like(Tensor self, int high, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: Integers from [0, high) with the sizes, layout and options of self.
    variants: [function]
    composite: randint_like

  - op: randint_like(Tensor self, int high, *, Generator? generator, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: The same, from a generator.
    variants: [function]
    composite: randint_like

  - op: randint_like(Tensor self, int low, int high, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: Integers from [low, high) with the sizes, layout and options of self.
    variants: [function]
    composite: randint_like

  - op: randint_like(Tensor self, int low, int high, *, Generator? generator, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: The same, from a generator.
    variants: [function]
    composite: randint_like

  - op: uniform_(Tensor! self, float low=0, float to=1, *, Generator? generator=None) -> Tensor!
    doc: Fills self with uniform numbers from [low, to).
    dtypes: floating
    composite: uniform_

  - op: normal_(Tensor! self, float mean=0, float std=1, *, Generator? generator=None) -> Tensor!
    doc: Fills self with normal numbers.
    dtypes: floating
    composite: normal_

  - op: exponential_(Tensor! self, float lambd=1, *, Generator? generator=None) -> Tensor!
    doc: Fills self with exponential numbers of rate lambd.
    dtypes: floating
    composite: exponential_

  - op: random_(Tensor! self, *, Generator? generator=None) -> Tensor!
    doc: Fills self with integers from 0 to the end of the run that its dtype holds exactly.
    composite: random_

  - op: random_(Tensor! self, int to, *, Generator? generator=None) -> Tensor!
    doc: Fills self with integers from [0, to).
    composite: random_

  - op: random_(Tensor! self, int low, int? to, *, Generator? generator=None) -> Tensor!
    doc: Fills self with integers from [low, to), or from low upwards.
    composite: random_

  - op: normal(float mean, float std, IntListSize size, *, Generator? generator=None, TensorOptions options=None) -> Tensor
    doc: Normal numbers.
    composite: normal

  - op: normal(Tensor mean, float std=1, *, Generator? generator=None) -> Tensor
    doc: A normal number about each mean.
    composite: normal

  - op: normal(float mean, Tensor std, *, Generator? generator=None) -> Tensor
    doc: A normal number for each standard deviation.
    composite: normal

  - op: normal(Tensor mean, Tensor std, *, Generator? generator=None) -> Tensor
    doc: A normal number for each mean and standard deviation, which broadcast.
    composite: normal

  - op: bernoulli(Tensor self, *, Generator? generator=None) -> Tensor
    doc: 1 with each probability in self, and otherwise 0.
    variants: [function, method, out]
    composite: bernoulli

  - op: bernoulli(Tensor self, float p, *, Generator? generator=None) -> Tensor
    doc: A tensor like self that is 1 with probability p, and otherwise 0.
    variants: [function, method]
    composite: bernoulli

  - op: bernoulli_(Tensor! self, Tensor p, *, Generator? generator=None) -> Tensor!
    doc: Sets each element to 1 with its probability in p, and otherwise to 0.
    composite: bernoulli_

  - op: bernoulli_(Tensor! self, float p=0.5, *, Generator? generator=None) -> Tensor!
    doc: Sets each element to 1 with probability p, and otherwise to 0.
    composite: bernoulli_

  # lt_, but with a result that needs no converting.
  - op: one_if_below(Tensor self, Tensor other) -> Tensor
    internal: true
    variants: [function, inplace]
    dtypes: floating
    formula: where(self < other, 1, 0)

  # self is dense, and its i-th element in memory becomes math::Sampler's i-th.
  - op: draw_reals_(Tensor! self, int distribution, float shift, float scale, float limit, int seed, int offset) -> Tensor!
    <<: &draw {internal: true, shape: self, kernel: [cpu, cuda]}

  # Likewise low + math::random_below(count, the stream's i-th 64-bit word), in unsigned arithmetic.
  - op: draw_integers_(Tensor! self, int low, int count, int seed, int offset) -> Tensor!
    <<: *draw

  # self is a contiguous int64 vector. Shuffling is serial, so it runs on the host for every device.
  - op: draw_permutation_(Tensor! self, int seed, int offset) -> Tensor!
    <<: *draw
