"""Tensors on a cluster of worker processes."""

import os

from dask.distributed import Client, LocalCluster

import tensel


def gram(block):
    block.sub_(1)
    return block.T @ block, os.getpid()


def test_scatter_compute_and_gather():
    data = (tensel.arange(400_000) % 7).double().view(-1, 8)
    expected = (data - 1).numpy().T @ (data - 1).numpy()
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        blocks = client.scatter(list(data.chunk(4)))
        assert sum(client.nbytes(summary=False).values()) >= data.nbytes
        assert client.submit(tensel.cat, blocks).result().equal(data)
        grams, processes = zip(*client.gather(client.map(gram, blocks)), strict=True)
    assert sum(grams).tolist() == expected.tolist()
    assert os.getpid() not in processes
    assert data.min().item() == 0
