"""Files that NumPy, safetensors and PyTorch write are read here, and they read what is written."""

import json
import zipfile

import numpy as np
import pytest
import safetensors
import safetensors.torch
import torch

import tensel

NUMPY_DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
DTYPES = [*NUMPY_DTYPES, "bfloat16"]
SHAPES = [(), (0,), (2, 0, 3), (7,), (2, 3, 4), (1, 2, 1, 2, 3, 2)]

either_way = pytest.mark.parametrize("mmap", [False, True], ids=["read", "mapped"])


@pytest.fixture
def path(tmp_path):
    """Has no extension, as reading goes by content."""
    return tmp_path / "my wéights 重み 🙂"


def sample(shape, dtype):
    values = torch.rand(shape, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    return values > 0.5 if dtype == "bool" else (values * 120).to(getattr(torch, dtype))


def samples(dtypes):
    return {f"{dtype}/{shape}": sample(shape, dtype) for dtype in dtypes for shape in SHAPES}


def assert_same(loaded, expected):
    if isinstance(expected, dict):
        assert loaded.keys() == expected.keys()
        for name in expected:
            assert_same(loaded[name], expected[name])
    else:
        torch.testing.assert_close(torch.from_dlpack(loaded), expected.detach(), rtol=0, atol=0)


def strided(tensor):
    """The same values in tensel, in reversed order of dimensions."""
    order = list(reversed(range(tensor.dim())))
    return tensel.from_dlpack(tensor.permute(order).contiguous().permute(order))


@either_way
@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("byte_order", "<>")
def test_reads_npy(path, version, order, byte_order, mmap):
    for tensor in samples(NUMPY_DTYPES).values():
        array = tensor.numpy().astype(tensor.numpy().dtype.newbyteorder(byte_order), order=order)
        with path.open("wb") as file:
            np.lib.format.write_array(file, array, (version, 0))
        assert_same(tensel.load(path, mmap=mmap), tensor)


def test_numpy_reads_npy(path):
    for tensor in samples(NUMPY_DTYPES).values():
        tensel.save(strided(tensor), path)
        np.testing.assert_array_equal(np.load(path), tensor.numpy(), strict=True)


@either_way
def test_any_nonzero_byte_is_true(path, mmap):
    with path.open("wb") as file:
        np.save(file, np.array([0, 1, 2, 255], np.uint8).view(bool))
    assert tensel.load(path, mmap=mmap).view(tensel.uint8).tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("zip64", [False, True])
def test_reads_npz(path, savez, zip64, monkeypatch):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    tensors = samples(NUMPY_DTYPES) | {"重み.npy": torch.zeros(3_000_000)}
    arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
    tensors["swapped"] = sample((3, 5), "int32")
    arrays["swapped"] = tensors["swapped"].numpy().astype(">i4", order="F")
    with path.open("wb") as file:
        savez(file, **arrays)
    assert_same(tensel.load_tensors(path), tensors)


@pytest.mark.parametrize("tensors", [{}, samples(NUMPY_DTYPES) | {"重み": torch.ones(2)}])
def test_numpy_reads_npz(tmp_path, tensors):
    tensel.save_tensors({name: strided(t) for name, t in tensors.items()}, tmp_path / "t.npz")
    with np.load(tmp_path / "t.npz") as arrays:
        assert_same(dict(arrays), tensors)
    assert_same(tensel.load_tensors(tmp_path / "t.npz"), tensors)


@either_way
def test_reads_safetensors(path, mmap):
    tensors = samples(DTYPES)
    safetensors.torch.save_file(tensors, path, {"note": 'é"\n'})
    assert_same(tensel.load_tensors(path, mmap=mmap), tensors)
    assert tensel.load_metadata(path) == {"note": 'é"\n'}


@either_way
@pytest.mark.parametrize("length", [0x100, 0x101, 0x17B, 0x280, 0x13C, 0x4E93])
def test_reads_unaligned_safetensors_whose_length_looks_like_another_format(path, length, mmap):
    header = {
        "byte": {"dtype": "U8", "shape": [1], "data_offsets": [0, 1]},
        "wide": {"dtype": "F64", "shape": [2], "data_offsets": [1, 17]},
    }
    text = json.dumps(header).ljust(length).encode()
    path.write_bytes(length.to_bytes(8, "little") + text + b"\7" + np.array([1.5, -2]).tobytes())
    assert_same(tensel.load_tensors(path, mmap=mmap), safetensors.torch.load_file(path))


@pytest.mark.parametrize("tensors", [{}, samples(DTYPES)])
def test_safetensors_reads_ours(path, tensors):
    tensel.save_tensors({name: strided(t) for name, t in tensors.items()}, path, {"format": "pt"})
    assert_same(safetensors.torch.load_file(path), tensors)
    with safetensors.safe_open(path, "pt") as file:
        assert file.metadata() == {"format": "pt"}


@either_way
@pytest.mark.parametrize("save", [safetensors.torch.save_file, torch.save])
def test_reads_shards(path, save, mmap):
    tensors = {"a": sample(3, "int16"), "b": sample((2, 2), "bfloat16"), "c": sample((), "bool")}
    save({"a": tensors["a"], "c": tensors["c"]}, path.parent / "one")
    save({"b": tensors["b"]}, path.parent / "two")
    weight_map = {"a": "one", "b": "two", "c": "one"}
    path.write_text(json.dumps({"metadata": {"total_size": 15}, "weight_map": weight_map}))
    assert_same(tensel.load_tensors(path, mmap=mmap), tensors)


@either_way
@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_reads_torch_tensors(path, protocol, mmap):
    tensors = samples(DTYPES)
    torch.save(tensors, path, pickle_protocol=protocol)
    assert_same(tensel.load_tensors(path, mmap=mmap), tensors)


def test_reads_one_torch_tensor(path):
    plain = sample((3, 2), "float32")
    labelled = [plain.clone(), torch.nn.Parameter(plain)]
    for tensor in labelled:
        tensor.label = {"any": "attribute"}
    for tensor in [plain, torch.nn.Parameter(plain), *labelled]:
        torch.save(tensor, path)
        assert_same(tensel.load(path), plain)


def test_flattens_a_training_checkpoint(path):
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3))
    optimizer = torch.optim.Adam(model[0].parameters())
    model(sample((4, 2), "float32")).sum().backward()
    optimizer.step()
    checkpoint = {
        "model": model.state_dict(keep_vars=True),
        "optimizer": optimizer.state_dict(),
        "history": [0.5, (None, torch.ones(1))],
        "skipped": ["text", -1, 2**70, True, torch.Size([2]), torch.float16, torch.device("cpu")],
    }
    torch.save(checkpoint, path)
    expected = {f"model.{name}": tensor for name, tensor in model.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        expected |= {f"optimizer.state.{index}.{name}": value for name, value in state.items()}
    assert_same(tensel.load_tensors(path), expected | {"history.1.1": torch.ones(1)})


@either_way
def test_torch_views_keep_their_layout_and_share_storage(path, mmap):
    base = torch.arange(12.0).view(3, 4)
    views = {"base": base, "tied": base, "t": base.T[1:], "row": base[2].expand(5, 4)}
    torch.save(views, path)
    loaded = tensel.load_tensors(path, mmap=mmap)
    for name, view in views.items():
        assert loaded[name].stride() == view.stride()
    loaded["base"].mul_(2)
    assert_same(loaded, {n: v * 2 for n, v in views.items()})
    assert_same(tensel.load_tensors(path), views)


def test_reads_torch_files_without_checksums(path):
    torch.serialization.set_crc32_options(False)
    try:
        torch.save(torch.arange(5), path)
    finally:
        torch.serialization.set_crc32_options(True)
    assert_same(tensel.load(path), torch.arange(5))


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_reads_a_torch_file_from_a_big_endian_gpu_machine(path, compression):
    torch.save(torch.tensor([1, 256], dtype=torch.int16), path.parent / "original")
    with (
        zipfile.ZipFile(path.parent / "original") as original,
        zipfile.ZipFile(path, "w", compression) as changed,
    ):
        for name in original.namelist():
            data = original.read(name).replace(b"\3\0\0\0cpu", b"\6\0\0\0cuda:1")
            changed.writestr(name, b"big" if name.endswith("byteorder") else data)
    assert_same(tensel.load(path), torch.tensor([256, 1], dtype=torch.int16))


def test_read_tensors_outlive_their_file(path):
    tensors = {"a": sample(600_001, "float32"), "b": sample(333, "uint8")}
    for save in (safetensors.torch.save_file, torch.save):
        save(tensors, path)
        loaded = tensel.load_tensors(path)
        path.write_bytes(b"")
        assert_same(loaded, tensors)


def test_saving_over_a_mapped_source(path):
    tensors = samples(["float32"])
    safetensors.torch.save_file(tensors, path)
    mapped = tensel.load_tensors(path, mmap=True)
    tensel.save_tensors(mapped | {"more": tensel.ones(3)}, path)
    assert_same(mapped, tensors)
    assert_same(safetensors.torch.load_file(path), tensors | {"more": torch.ones(3)})
