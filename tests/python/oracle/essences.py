"""For operators with more than one right answer, what all the right answers have in common.

Each takes the results, as a list of PyTorch tensors, and then the call's arguments. Dtypes and
shapes are compared before it runs.
"""

import torch


def _nothing(results, *args, **kwargs):
    return []


def _chosen(tensor, indices, dim):
    if tensor.dim() == 0:
        return indices
    return tensor.gather(dim, indices if indices.dim() == tensor.dim() else indices.unsqueeze(dim))


def _selection(results, tensor, dim=-1, *args, **kwargs):
    """Among equal elements, an index may be that of any."""
    return [results[0], *(_chosen(tensor, indices, dim) for indices in results[1:])]


def _kth(results, tensor, k, dim=-1, *args, **kwargs):
    return _selection(results, tensor, dim)


def _argsort(results, tensor, dim=-1, *args, stable=False, **kwargs):
    if stable or tensor.dim() == 0:
        return results
    return [_chosen(tensor, results[0], dim), results[0].sort(dim).values]


def _sort(results, *args, **kwargs):
    return [results[0], *_argsort(results[1:], *args, **kwargs)]


def _topk(results, tensor, k, dim=-1, largest=True, sorted=True, **kwargs):
    found = _selection(results, tensor, dim)
    return found if sorted else [each.sort(dim).values for each in found]


def _svd(results, *args, **kwargs):
    u, s, vh = results
    rank = s.shape[-1]
    return [s, u[..., :rank] * s.unsqueeze(-2) @ vh[..., :rank, :], u.mT @ u, vh @ vh.mT]


def _older_svd(results, *args, **kwargs):
    return _svd([*results[:2], results[2].mT])


def _eigh(results, *args, **kwargs):
    values, vectors = results
    return [values, vectors * values.unsqueeze(-2) @ vectors.mT, vectors.mT @ vectors]


def _attention(results, *args, dropout_p=0.0, **kwargs):
    return [] if dropout_p else results


def _resized(results, tensor, *args, **kwargs):
    return [results[0].flatten()[: tensor.numel()]] if tensor.is_contiguous() else []


def _permutation(results, *args, **kwargs):
    return [torch.sort(results[0]).values]


_UNSET = "empty empty_like empty_strided new_empty"
_RANDOM = """rand randn randint rand_like randn_like randint_like normal uniform random bernoulli
    exponential multinomial"""

ESSENCES = {
    **dict.fromkeys(f"{_UNSET} {_RANDOM}".split(), _nothing),
    **dict.fromkeys(("median", "nanmedian", "mode"), _selection),
    **dict.fromkeys(("resize", "resize_as"), _resized),
    "kthvalue": _kth,
    "argsort": _argsort,
    "sort": _sort,
    "topk": _topk,
    "linalg_svd": _svd,
    "svd": _older_svd,
    "linalg_eigh": _eigh,
    "scaled_dot_product_attention": _attention,
    "randperm": _permutation,
}
