namespace: tensel
doc: Attention.
operators:
  - op: scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor
    doc: >-
      softmax(scale * query @ key.mT + attn_mask) @ value, where scale is by default
      1 / sqrt(query.size(-1)). A bool mask keeps its true positions, is_causal lets query i see keys
      0 to i, and a query that sees nothing gives zeros. With enable_gqa, neighbouring query heads
      share a head of key and value.
    variants: [function]
    dtypes: floating
    composite: attention

  # The arguments are checked, and `size` is the result's.
  - op: tiled_attention(Tensor query, Tensor key, Tensor value, Tensor? mask, bool is_causal, float scale, IntList size) -> Tensor
    internal: true
    kernel: [cpu]
