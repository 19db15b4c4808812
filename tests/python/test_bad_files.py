"""A file that cannot be read gets an error that names it, the cause, and the way out."""

import argparse
import io
import json
import os
import pickle
import struct
import warnings
import zipfile

import numpy as np
import pytest
import safetensors.torch
import torch

import tensel


@pytest.fixture
def refuses(tmp_path):
    def check(data, cause, load=tensel.load_tensors):
        path = tmp_path / "bad fïle"
        path.write_bytes(data)
        with pytest.raises(RuntimeError, match=cause) as raised:
            load(path)
        assert str(path) in str(raised.value)

    return check


def written(save):
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        save(buffer)
    return buffer.getvalue()


def npy(array):
    return written(lambda file: np.save(file, array))


def npy_with(header):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + bytes(8)


def torch_file(value, **options):
    return written(lambda file: torch.save(value, file, **options))


def zipped(entries, compression=zipfile.ZIP_STORED):
    def save(file):
        with zipfile.ZipFile(file, "w", compression) as archive:
            for name, data in entries:
                archive.writestr(name, data)

    return written(save)


def edited(data, edit):
    """A zip file again, with `edit(name, bytes)` for each entry, or without it if that is None."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    entries = [(name, edit(name, archive.read(name))) for name in archive.namelist()]
    return zipped(entry for entry in entries if entry[1] is not None)


def test_other_kinds_of_file(refuses):
    refuses(b"", "empty")
    refuses(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull")
    refuses(b"\xef\xbb\xbf\n<!DOCTYPE html><title>404</title>", "HTML.*download")
    refuses(b'{"error": "Invalid username or password."}', "weight_map")
    refuses(b"Entry not found", "starts with 'Entry not found'")
    refuses(bytes(range(1, 256)), r"starts with '\\x01")
    refuses(pickle.dumps([1]), "plain Python pickle")
    refuses(zipped([("notes.txt", b"not an array")]), "notes.txt.*not a .npy")
    refuses(torch_file(torch.ones(1), _use_new_zipfile_serialization=False), "old.*save it again")
    script = zipped([("model/data.pkl", b""), ("model/constants.pkl", b"")])
    refuses(script, "TorchScript.*state_dict")


def test_the_wrong_function(refuses):
    refuses(npy(np.ones(1)), "read it with load$")
    refuses(torch_file({"a": torch.ones(1)}), "load_tensors", tensel.load)
    refuses(npy(np.ones(1)), "only a safetensors", tensel.load_metadata)


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        tensel.load(tmp_path / "absent")
    with pytest.raises(IsADirectoryError):
        tensel.load_tensors(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    for use in (tensel.load, lambda path: tensel.save(tensel.ones(1), path)):
        with pytest.raises(RuntimeError, match="pipe or device"):
            use(tmp_path / "pipe")


def test_unsupported_dtypes(refuses):
    refuses(npy(np.ones(1, complex)), "complex.*convert", tensel.load)
    refuses(npy(np.array([{}])), "object", tensel.load)
    refuses(npy(np.zeros(1, [("x", "f4")])), "structured.*each field", tensel.load)
    refuses(written(lambda file: np.savez(file, u=np.ones(1, "u2"))), "u.npy.*unsigned")
    refuses(safetensors.torch.save({"z": torch.ones(1, dtype=torch.complex64)}), "'z'.*complex")
    refuses(torch_file(torch.ones(1, dtype=torch.complex64)), "complex")
    refuses(torch_file(torch.ones(1, dtype=torch.uint16)), "uint16.*convert")
    refuses(torch_file(torch.ones(1).to(torch.float8_e5m2)), "float8_e5m2")
    refuses(torch_file(torch.ones(1).to_sparse()), "sparse")
    refuses(torch_file(torch.ones(1, dtype=torch.float)._neg_view()), "resolve_neg")


def test_every_truncation(refuses):
    for data, load in [
        (npy(np.ones(2)), tensel.load),
        (written(lambda file: np.savez(file, a=np.ones(2))), tensel.load_tensors),
        (safetensors.torch.save({"a": torch.ones(2)}), tensel.load_tensors),
        (torch_file(torch.ones(2)), tensel.load),
    ]:
        for length in range(1, len(data)):
            refuses(data[:length], "truncated", load)


def test_inconsistent_npy(refuses):
    start = "{'descr': '<f8', 'fortran_order': False, "
    for header, cause in [
        (start + "'shape': (1000000000000,)}", "needs 8000000000000 bytes"),
        (start + "'shape': (-1,)}", "negative"),
        (start + f"'shape': ({2**62}, {2**62})}}", "too many"),
        (start + f"'shape': ({2**64},)}}", "64-bit"),
        (start + f"'shape': {(1,) * 65}}}", "at most 64"),
        (start + "'shape': (1,), 'shape': (1,)}", "repeated"),
        (start + "}", "lacks"),
    ]:
        refuses(npy_with(header), cause, tensel.load)
    refuses(b"\x93NUMPY\4\0" + bytes(8), "version 4.0", tensel.load)
    refuses(b"\x93NUMPY\2\0\xff\xff\xff\xff", "limit", tensel.load)


def test_inconsistent_zip(refuses):
    array = npy(np.full(100, 7, np.uint8))
    refuses(zipped([("a.npy", array)]).replace(b"\7\7\7", b"\7\0\7"), "CRC")
    refuses(zipped([("a.npy", array), ("a.npy", array)]), "twice")
    refuses(zipped([("a.npy", array)], zipfile.ZIP_BZIP2), "only deflate")
    inflated = bytearray(zipped([("a.npy", array)], zipfile.ZIP_DEFLATED))
    struct.pack_into("<I", inflated, inflated.index(b"PK\1\2") + 24, 2**31)
    refuses(inflated, "expansion limit")


def test_inconsistent_safetensors(refuses):
    entry = {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}
    text = json.dumps({"a": entry, "b": entry}).encode()
    refuses(struct.pack("<Q", len(text)) + text + bytes(2), "overlaps")
    refuses(struct.pack("<Q", 2**63) + text, "limit")
    refuses(safetensors.torch.save({"a": torch.ones(1)}) + b"x", "5 follow")


def test_inconsistent_shards(refuses, tmp_path):
    def index(**weight_map):
        return json.dumps({"weight_map": weight_map}).encode()

    safetensors.torch.save_file({"a": torch.ones(1), "b": torch.ones(1)}, tmp_path / "one")
    refuses(index(a="one", b="one", c="one"), "shard.*one.*lacks the tensor 'c'")
    refuses(index(a="one"), "holds the tensor 'b'")
    refuses(index(a="bad fïle"), "JSON")
    for outside in ("../one", str(tmp_path / "one")):
        refuses(index(a=outside), "not a file in the index's folder")
    (tmp_path / "index").write_bytes(index(a="two"))
    with pytest.raises(FileNotFoundError, match="two"):
        tensel.load_tensors(tmp_path / "index")


def test_a_pickle_runs_nothing(refuses, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for protocol in (2, 4):
        refuses(torch_file({"a": MakesAFolder()}, pickle_protocol=protocol), "posix.mkdir")
    assert not (tmp_path / "made").exists()
    refuses(torch_file({"arguments": argparse.Namespace()}), "argparse.Namespace")
    refuses(torch_file(torch.nn.Linear(1, 1)), "torch.nn.modules.linear.Linear.*state_dict")


def test_inconsistent_checkpoints(refuses):
    one = torch.ones(1)
    refuses(torch_file({"a.b": one, "a": {"b": one}}), "'a.b'.*two tensors")
    refuses(torch_file({0.5: one}), "not a string or an integer")
    loop = []
    loop.append(loop)
    refuses(torch_file(loop), "contains itself")
    doubling = [one]
    for _ in range(60):
        doubling = [doubling, doubling]
    refuses(torch_file(doubling), "expand")

    data = torch_file({"a": torch.ones(7)})
    refuses(edited(data, lambda name, b: None if "data/" in name else b), "data/0' is missing")
    refuses(edited(data, lambda name, b: b[:4] if "data/" in name else b), "should have 28 bytes")
    refuses(edited(data, lambda _, b: b.replace(b"K\7\x85", b"K\x08\x85")), "out of bounds")
