"""Memory shared with NumPy and PyTorch, storages, pickles and files."""

import copy
import gc
import pickle
import sys
import weakref

import numpy as np
import pytest
import torch

import tensel

NUMPY_DTYPES = "bool uint8 int8 int16 int32 int64 float16 float32 float64".split()  # noqa: SIM905
DTYPES = [getattr(tensel, name) for name in (*NUMPY_DTYPES, "bfloat16")]
IMPORTS = [tensel.from_numpy, tensel.as_tensor, lambda array: tensel.from_dlpack(Producer(array))]
EXPORTS = [tensel.Tensor.numpy, tensel.Tensor.__array__, np.asarray, np.from_dlpack]


class Producer:
    """Offers an array through DLPack alone."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("share", IMPORTS)
@pytest.mark.parametrize("name", NUMPY_DTYPES)
def test_a_tensor_shares_an_array_and_keeps_it_alive(share, name):
    owner = np.ones((4, 6), name)
    array, alive = owner.T[1::2], weakref.ref(owner)
    tensor = share(array)
    assert (tensor.dtype, tensor.stride()) == (getattr(tensel, name), (2, 6))
    tensor[0, 1] = 0
    assert owner[1, 1] == 0
    view = tensor[0]
    del owner, array, tensor
    assert alive() is not None
    assert view.tolist() == [1, 0, 1, 1]
    del view
    assert alive() is None


@pytest.mark.parametrize("share", EXPORTS)
@pytest.mark.parametrize("name", NUMPY_DTYPES)
def test_an_array_shares_a_tensor_and_pins_it(share, name):
    tensor = tensel.ones(4, 6, dtype=getattr(tensel, name))
    array = share(tensor.T[1::2])
    assert (array.dtype, array.shape) == (np.dtype(name), (3, 4))
    array[0, 1] = 0
    assert tensor[1, 1].item() == 0
    with pytest.raises(RuntimeError, match="shared with another library"):
        tensor.resize_(1000)
    del array
    assert tensor.resize_(1000).numel() == 1000


@pytest.mark.parametrize("share", EXPORTS)
def test_an_array_outlives_changes_to_its_tensor(share):
    tensor = tensel.arange(100_000)
    array = share(tensor)
    tensor.set_()
    del tensor
    tensel.zeros(100_000, dtype=tensel.int64)
    assert (array == np.arange(100_000)).all()


@pytest.mark.parametrize("share", [*IMPORTS, tensel.tensor])
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1,) * 64])
def test_odd_shapes_go_both_ways(share, shape):
    assert share(np.ones(shape)).numpy().shape == shape


@pytest.mark.parametrize("share", IMPORTS)
def test_negative_strides_are_copied(share):
    array = np.arange(24).reshape(2, 3, 4)[::-1, :, ::-2]
    tensor = share(array)
    assert tensor.tolist() == array.tolist()
    assert not np.shares_memory(tensor.numpy(), array)
    with pytest.raises(ValueError, match="copy=False"):
        tensel.asarray(array, copy=False)


@pytest.mark.parametrize("share", [tensel.from_numpy, tensel.from_dlpack, tensel.tensor])
def test_foreign_byte_order_and_misalignment_are_copied(share):
    swapped = np.arange(6, dtype=np.dtype("f4").newbyteorder()).reshape(2, 3).T
    packed = np.array([(1, 2.5), (3, 4.5)], dtype="i1,f8")["f1"]
    for array in (swapped, packed):
        assert share(array).tolist() == array.tolist()


@pytest.mark.parametrize("dtype", ["uint16", "complex64", "O", "U1", "M8[s]"])
def test_other_numpy_dtypes_are_refused(dtype):
    with pytest.raises(TypeError, match="no dtype"):
        tensel.from_numpy(np.zeros(2, dtype))


@pytest.mark.parametrize("share", IMPORTS)
@pytest.mark.parametrize("size", [4, 100_000])
def test_read_only_memory_is_never_written(share, size):
    array = np.zeros(size, np.float32)
    array.flags.writeable = False
    t = share(array)
    writes = ("t.add_(1)", "t[1:].fill_(1)", "t[0] = 1", "t[[0]] = 1", "t += 1", "t.normal_()")
    for write in (*writes, "tensel.exp(t, out=t)", "t.storage()[0] = 1"):
        with pytest.raises(RuntimeError, match="read-only"):
            exec(write, {"t": t, "tensel": tensel})
    assert not array.any()
    assert not any(export(t).flags.writeable for export in EXPORTS)
    with pytest.raises(BufferError, match="read-only"):
        t.__dlpack__()
    assert t.clone().add_(1).all()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_pytorch_shares_both_ways(dtype):
    ours = tensel.zeros(3, 4, dtype=dtype).T
    theirs = torch.from_dlpack(ours)
    theirs[1, 2] = 1
    assert ours[1, 2].item() == 1
    for back in (tensel.from_dlpack(theirs), tensel.from_dlpack(torch.to_dlpack(theirs))):
        assert (back.dtype, back.data_ptr(), back.stride()) == (dtype, ours.data_ptr(), (1, 4))
    assert torch.from_dlpack(tensel.to_dlpack(ours)).data_ptr() == ours.data_ptr()
    assert np.from_dlpack(ours.float(), copy=True).ctypes.data != ours.data_ptr()


@pytest.mark.parametrize("max_version", [None, (1, 0)])
def test_a_capsule_is_consumed_once_or_frees_itself(max_version):
    tensor = tensel.ones(3)
    capsule = tensor.__dlpack__(max_version=max_version)
    assert tensel.from_dlpack(capsule).tolist() == [1, 1, 1]
    with pytest.raises(RuntimeError, match="only once"):
        tensel.from_dlpack(capsule)
    unused = tensor.__dlpack__(max_version=max_version)
    assert not tensor.storage().resizable()
    del unused
    assert tensor.storage().resizable()


def test_the_buffer_protocol():
    tensor = tensel.arange(6, dtype=tensel.uint8).view(2, 3)
    assert memoryview(tensor.T).tolist() == [[0, 3], [1, 4], [2, 5]]
    assert b"".join([tensor]) == bytes(range(6))
    with pytest.raises(BufferError, match="contiguous"):
        np.frombuffer(tensor.T)
    with pytest.raises(TypeError, match="bfloat16"):
        np.asarray(tensor.bfloat16())


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_storage_weighs_its_elements(dtype):
    empty, ten, hundred = (
        sys.getsizeof(tensel.randn(count).type(dtype).storage()) for count in (0, 10, 100)
    )
    assert (ten - empty, hundred - empty) == (10 * dtype.itemsize, 100 * dtype.itemsize)


def test_a_storage_is_the_tensors_memory():
    tensor = tensel.arange(4, dtype=tensel.int16)
    storage = tensor[2:].storage()
    assert isinstance(storage, tensel.ShortStorage)
    assert repr(storage).split()[:4] == ["0", "1", "2", "3"]
    storage[0] = 9
    assert list(storage) == tensor.tolist() == [9, 1, 2, 3]
    assert tensel.empty(0, dtype=tensel.int16).set_(storage, 1, (2,), (2,)).tolist() == [1, 3]
    assert tensor.new().set_(tensor.untyped_storage(), 1, (2,), (2,)).tolist() == [1, 3]
    assert pickle.loads(pickle.dumps(storage)).tolist() == [9, 1, 2, 3]
    assert tensel.ByteStorage(2).fill_(7).tolist() == [7, 7]


def layouts(dtype):
    base = tensel.arange(24).view(2, 3, 4).to(dtype)
    return [
        base,
        base.permute(2, 0, 1),
        base[:, 1, ::2],
        base[1, 1, 1],
        base[:0],
        base.expand(2, 2, 3, 4),
    ]


@pytest.mark.parametrize("protocol", range(2, 6))
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_pickles_are_writable_copies(dtype, protocol):
    for tensor in layouts(dtype):
        loaded = pickle.loads(pickle.dumps(tensor, protocol))
        assert (loaded.dtype, loaded.shape) == (dtype, tensor.shape)
        assert loaded.tolist() == tensor.tolist()
        loaded.zero_()
        assert tensor.numel() == 0 or tensor.any()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_out_of_band_pickles_copy_nothing(dtype):
    tensor = tensel.ones(300, 200, dtype=dtype)[100:].T
    buffers = []
    header = pickle.dumps(tensor, 5, buffer_callback=buffers.append)
    assert len(header) < 200
    assert [buffer.raw().nbytes for buffer in buffers] == [tensor.nbytes]
    loaded = pickle.loads(header, buffers=buffers)
    assert (loaded.data_ptr(), loaded.stride()) == (tensor.data_ptr(), tensor.stride())
    assert pickle.loads(header, buffers=[bytes(buffers[0])]).is_read_only
    with pytest.raises(RuntimeError):
        pickle.loads(header, buffers=[bytes(16)])


def test_a_deep_copy_keeps_views_together():
    base = tensel.zeros(2, 3)
    whole, row, again = copy.deepcopy([base, base[1], base])
    row += 1
    assert whole is again
    assert (whole.sum().item(), base.sum().item()) == (3, 0)


class Labelled(tensel.Tensor):
    pass


def test_subclasses_copy_pickle_and_are_collected():
    tensor = Labelled([1, 2])
    tensor.label = "a"
    for twin in (copy.copy(tensor), copy.deepcopy(tensor), pickle.loads(pickle.dumps(tensor))):
        assert (type(twin), twin.label, twin.tolist()) == (Labelled, "a", [1, 2])
    tensor.label, alive = tensor, weakref.ref(tensor)
    del tensor
    gc.collect()
    assert alive() is None


def test_files(tmp_path):
    tensor = tensel.arange(6.0).view(2, 3).T
    tensel.save(tensor, tmp_path / "é.npy")
    assert np.load(tmp_path / "é.npy").tolist() == tensor.tolist()
    assert tensel.load(str(tmp_path / "é.npy"), mmap=True).equal(tensor)
    tensel.save_tensors({"w": tensor}, tmp_path / "m.safetensors", {"by": "test"})
    assert tensel.load_tensors(tmp_path / "m.safetensors")["w"].equal(tensor)
    assert tensel.load_metadata(tmp_path / "m.safetensors") == {"by": "test"}
    with pytest.raises(FileNotFoundError, match="absent"):
        tensel.load(tmp_path / "absent")
    with pytest.raises(TypeError, match="'w' gives int"):
        tensel.save_tensors({"w": 1}, tmp_path / "m.npz")
