"""Writes the fuzzers' starting inputs to seeds/, with the packages that own the formats."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import safetensors.torch
import torch


def write(target, name, data):
    path = Path(__file__).parent / "seeds" / target / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def written_by(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def main():
    matrix = np.arange(6, dtype=">i2").reshape(2, 3).T
    for major, array in enumerate([matrix, np.array(True), np.zeros((0, 2), "f2")], 1):
        data = written_by(lambda f, a=array, v=major: np.lib.format.write_array(f, a, (v, 0)))
        write("npy", f"version{major}", data)
    write("load", "npy", written_by(lambda f: np.save(f, matrix)))
    write("load", "npz", written_by(lambda f: np.savez(f, a=matrix, b=np.array(True))))
    write("load", "deflated", written_by(lambda f: np.savez_compressed(f, a=np.zeros(500))))

    tensors = {"a": torch.ones(2, 2), "b": torch.ones(3).bool(), "c": torch.ones(0).bfloat16()}
    data = safetensors.torch.save(tensors, {"format": "pt"})
    end = 8 + int.from_bytes(data[:8], "little")
    index = json.dumps({"metadata": {"total_size": 4}, "weight_map": {"a": "one"}}).encode()
    write("load", "safetensors", data)
    write("load", "index", index)
    write("safetensors", "header", bytes([len(data) - end]) + data[8:end])
    write("safetensors", "index", b"\0" + index)

    base = torch.arange(6).view(2, 3)
    labelled = torch.ones(1).bool()
    labelled.label = "x"
    nested = {"model": torch.nn.Linear(1, 1).state_dict(keep_vars=True), 7: [base.T, base[1]]}
    nested |= {"other": (1.5, None, 2**70, -1, "text", base.shape), "labelled": labelled}
    for name, value, protocol in [("bare", base, 2), ("nested", nested, 2), ("framed", nested, 4)]:
        data = written_by(lambda f, v=value, p=protocol: torch.save(v, f, pickle_protocol=p))
        write("load", name, data)
        write("pickle", name, zipfile.ZipFile(io.BytesIO(data)).read("archive/data.pkl"))


if __name__ == "__main__":
    main()
