"""Downloads the large models into a folder. `./run-all.sh models` runs this."""

import argparse
import shutil
from collections.abc import Callable
from pathlib import Path

import onnx
from graphs import Graph
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

STATISTICS = ("weight", "bias", "running_mean", "running_var")


class ResNet18:
    """The published file has only weights, whose names give the layers' places."""

    def __init__(self, weights: str) -> None:
        self.weights, self.graph = load_file(weights), Graph()

    def model(self) -> onnx.ModelProto:
        g = self.graph
        x = self.convolve(g.input("image", [1, 3, 224, 224]), "conv1", "bn1", 2)
        x = g.node("relu", "Relu", x)
        x = g.node("pool", "MaxPool", x, **window(size=3, stride=2))
        for layer in ("layer1", "layer2", "layer3", "layer4"):
            x = self.block(self.block(x, f"{layer}.0"), f"{layer}.1")
        x = g.node("flat", "Flatten", g.node("average", "GlobalAveragePool", x))
        dense = self.take("fc", "weight", "bias")
        return g.model({g.node("logits", "Gemm", x, *dense, transB=1): [1, 1000]})

    def block(self, x: str, name: str) -> str:
        """Two convolutions, added to the input. Some halve the image."""
        g, shortcut = self.graph, f"{name}.downsample"
        stride = 2 if f"{shortcut}.0.weight" in self.weights else 1
        y = self.convolve(x, f"{name}.conv1", f"{name}.bn1", stride)
        y = g.node(f"{name}.relu1", "Relu", y)
        y = self.convolve(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride > 1:
            x = self.convolve(x, f"{shortcut}.0", f"{shortcut}.1", stride)
        return g.node(f"{name}.relu2", "Relu", g.node(f"{name}.add", "Add", y, x))

    def convolve(self, x: str, name: str, norm: str, stride: int) -> str:
        """A convolution and its batch normalization."""
        [filters] = self.take(name, "weight")
        size = self.weights[filters].shape[-1]
        x = self.graph.node(name, "Conv", x, filters, **window(size, stride))
        statistics = self.take(norm, *STATISTICS)
        return self.graph.node(norm, "BatchNormalization", x, *statistics)

    def take(self, layer: str, *parts: str) -> list[str]:
        names = [f"{layer}.{part}" for part in parts]
        return [self.graph.weight(name, self.weights[name]) for name in names]


def window(size: int, stride: int) -> dict[str, list[int]]:
    """The attributes of a square window that is centred on its pixel."""
    pads = [size // 2] * 4
    return {"kernel_shape": [size, size], "strides": [stride, stride], "pads": pads}


def resnet18(file: Path) -> None:
    weights = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    file.write_bytes(ResNet18(weights).model().SerializeToString())


def minilm(file: Path) -> None:
    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), file)


def smollm2(folder: Path) -> None:
    """Chapter 15 reads it as it is published."""
    folder.mkdir(exist_ok=True)
    texts = ["config", "generation_config", "tokenizer", "tokenizer_config"]
    for name in [*(f"{text}.json" for text in texts), "model.safetensors"]:
        found = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name)
        shutil.copyfile(found, folder / name)


def fetch(file: Path, write: Callable[[Path], None]) -> None:
    """An interrupted run leaves no file that the next would take for finished."""
    if not file.exists():
        partial = file.with_suffix(".partial")
        write(partial)
        partial.replace(file)
    size = sum(part.stat().st_size for part in [file, *file.glob("*")])
    print(f"{file}: {size / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder: Path = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    fetch(folder / "resnet18.onnx", resnet18)
    fetch(folder / "minilm.onnx", minilm)
    fetch(folder / "smollm2", smollm2)
