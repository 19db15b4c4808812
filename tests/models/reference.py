"""The three model examples in PyTorch, with the same arguments and the same saved tensors."""

import argparse
import json
import re
import sys
import timeit
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
import torch.nn.functional as F
import transformers
from PIL import Image


def semantic_search(args):
    lines = Path(args.inputs[0]).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    tokenizer = transformers.AutoTokenizer.from_pretrained(args.model)
    model = transformers.AutoModel.from_pretrained(args.model)

    def embed(sentences):
        batch = tokenizer(
            sentences, padding=True, truncation=True, max_length=256, return_tensors="pt"
        )
        states = model(**batch).last_hidden_state
        return F.normalize((states * batch["attention_mask"].unsqueeze(-1)).sum(1))

    saved = {"lines": embed(lines), "query": embed(args.inputs[1:])[0]}
    print(lines[(saved["lines"] @ saved["query"]).argmax()], flush=True)
    return saved, {"query": lambda: embed(args.inputs[1:]), "lines": lambda: embed(lines)}


def transformers_name(timm_name):
    for pattern, replacement in [
        (r"^conv1", "resnet.embedder.embedder.convolution"),
        (r"^bn1", "resnet.embedder.embedder.normalization"),
        (r"^fc", "classifier.1"),
        (r"^layer(\d)", lambda m: f"resnet.encoder.stages.{int(m[1]) - 1}.layers"),
        (r"\.conv(\d)", lambda m: f".layer.{int(m[1]) - 1}.convolution"),
        (r"\.bn(\d)", lambda m: f".layer.{int(m[1]) - 1}.normalization"),
        (r"downsample\.0", "shortcut.convolution"),
        (r"downsample\.1", "shortcut.normalization"),
    ]:
        timm_name = re.sub(pattern, replacement, timm_name)
    return timm_name


def image_classification(args):
    architecture = transformers.ResNetConfig(
        layer_type="basic", depths=[2] * 4, hidden_sizes=[64, 128, 256, 512], num_labels=1000
    )
    with torch.device("meta"):
        model = transformers.ResNetForImageClassification(architecture).eval()
    weights = safetensors.torch.load_file(args.model / "model.safetensors")
    model.load_state_dict({transformers_name(k): v for k, v in weights.items()}, assign=True)
    config = json.loads((args.model / "config.json").read_text())["pretrained_cfg"]

    pixels = torch.from_numpy(np.array(Image.open(args.inputs[0]).convert("RGB")))
    side = config["input_size"][1]
    shorter = int(side / config["crop_pct"])
    size = [length * shorter // min(pixels.shape[:2]) for length in pixels.shape[:2]]
    x = F.interpolate(pixels.permute(2, 0, 1)[None].float(), size, mode="bicubic", antialias=True)
    top, left = (round((length - side) / 2) for length in size)
    x = x[..., top : top + side, left : left + side].clamp(0, 255) / 255
    mean, std = (torch.tensor(config[key]).view(3, 1, 1) for key in ("mean", "std"))
    batch = ((x - mean) / std).contiguous()

    saved = {"pixels": pixels, "batch": batch, "logits": model(batch).logits[0]}
    print(saved["logits"].argmax(), flush=True)
    return saved, {"logits": lambda: model(batch)}


def text_generation(args):
    tokenizer = transformers.AutoTokenizer.from_pretrained(args.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(args.model)
    prompt = tokenizer(args.inputs[0], return_tensors="pt").input_ids

    # A plain loop, which has less overhead than model.generate.
    def generate():
        tokens, cache = prompt, None
        for _ in range(args.tokens):
            output = model(tokens, past_key_values=cache, use_cache=True, logits_to_keep=1)
            tokens, cache = output.logits.argmax(-1), output.past_key_values
            yield tokens.item()
            if tokens.item() == tokenizer.eos_token_id:
                return

    tokens = []
    for token in generate():
        print(tokenizer.decode(token), end="", flush=True)
        tokens.append(token)
    saved = {"prompt": prompt[0], "tokens": torch.tensor(tokens)}
    return saved, {"tokens": lambda: list(generate())}


@torch.inference_mode()
def main():
    examples = {f.__name__: f for f in (semantic_search, image_classification, text_generation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", choices=examples)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--tokens", type=int, default=40)
    parser.add_argument("--save", type=Path)
    parser.add_argument("--time", type=int)
    args = parser.parse_args()

    transformers.logging.disable_progress_bar()
    saved, timed = examples[args.example](args)
    if args.save:
        safetensors.torch.save_file(saved, args.save)
    for label, work in timed.items() if args.time else ():
        best = min(timeit.repeat(work, number=1, repeat=args.time))
        print(f"{label}: {best * 1000} ms", file=sys.stderr)


if __name__ == "__main__":
    main()
