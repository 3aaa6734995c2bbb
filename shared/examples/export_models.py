"""Has PyTorch export the models of the benchmark into a folder. `./run-all.sh bench models` runs this."""

import argparse
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import timm  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]
from fetch_models import fetch
from huggingface_hub import hf_hub_download
from torch import nn

IMAGE = (1, 3, 224, 224)

# A module, and an example of each of its inputs.
Example = tuple[Any, list[Any]]


class Function(nn.Module):  # type: ignore[misc]
    """A module whose forward pass is a function of its parts and its inputs."""

    def __init__(self, function: Callable[..., Any], **parts: Any) -> None:
        super().__init__()
        self.function, self.parts = function, nn.ModuleDict(parts)

    def forward(self, *inputs: Any) -> Any:
        return self.function(self.parts, *inputs)


def first_output(model: Any) -> Function:
    return Function(lambda parts, *inputs: parts.model(*inputs)[0], model=model)


def resnet50() -> Example:
    return timm.create_model("resnet50.a1_in1k", pretrained=True), [torch.randn(IMAGE)]


def with_random_weights(name: str) -> Example:
    """Time does not depend on the weights, as long as the activations keep a usual size."""
    model = timm.create_model(name)
    for path, weights in model.named_parameters():
        if weights.ndim == 1 and not path.endswith("weight"):
            nn.init.normal_(weights, mean=0.1, std=0.03)
    torch.optim.swa_utils.update_bn([torch.randn(8, *IMAGE[1:])], model)
    return model, [torch.randn(IMAGE)]


def vit() -> Example:
    model = transformers.ViTForImageClassification.from_pretrained(
        "google/vit-base-patch16-224"
    )
    return first_output(model), [torch.randn(IMAGE)]


def whisper() -> Example:
    model = transformers.WhisperModel.from_pretrained("openai/whisper-tiny")
    return first_output(model.encoder), [torch.randn(1, 80, 3000)]


def distilbert() -> Example:
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    model = transformers.DistilBertForSequenceClassification.from_pretrained(name)
    tokens = torch.arange(1000, 1128)[None]
    return first_output(model), [tokens, (tokens < 1100).long()]


def unet() -> Example:
    """Three levels. One way up interpolates, and the other is a transposed convolution."""

    def level(inputs: int, outputs: int) -> Any:
        first, second = (nn.Conv2d(n, outputs, 3, padding=1) for n in (inputs, outputs))
        grouped, alone = (
            nn.GroupNorm(8, outputs),
            nn.InstanceNorm2d(outputs, affine=True),
        )
        return nn.Sequential(first, grouped, nn.SiLU(), second, alone, nn.LeakyReLU())

    def forward(parts: Any, image: Any) -> Any:
        fine = parts.fine(image)
        medium = parts.medium(parts.shrink(fine))
        coarse = parts.coarse(parts.shrink(medium))
        medium = parts.medium_again(torch.cat([parts.stretch(coarse), medium], dim=1))
        return parts.classes(
            parts.fine_again(torch.cat([parts.spread(medium), fine], dim=1))
        )

    model = Function(
        forward,
        fine=level(3, 16),
        medium=level(16, 32),
        coarse=level(32, 64),
        medium_again=level(64 + 32, 32),
        fine_again=level(16 + 16, 16),
        shrink=nn.MaxPool2d(2),
        stretch=nn.Upsample(scale_factor=2, mode="bilinear"),
        spread=nn.ConvTranspose2d(32, 16, 2, stride=2),
        classes=nn.Conv2d(16, 2, 1),
    )
    return model, [torch.randn(1, 3, 128, 128)]


def lstm() -> Example:
    def forward(parts: Any, steps: Any) -> Any:
        states, _ = parts.layers(steps)
        return parts.classes(states[:, -1])

    layers = nn.LSTM(32, 128, num_layers=2, batch_first=True)
    return Function(forward, layers=layers, classes=nn.Linear(128, 10)), [
        torch.randn(1, 50, 32)
    ]


EXAMPLES: dict[str, Callable[[], Example]] = {
    "resnet50": resnet50,
    "mobilenetv3": partial(with_random_weights, "mobilenetv3_small_100"),
    "efficientnet": partial(with_random_weights, "efficientnet_b0"),
    "convnext": partial(with_random_weights, "convnext_tiny"),
    "vit": vit,
    "whisper": whisper,
    "distilbert": distilbert,
    "unet": unet,
    "lstm": lstm,
}


def export(make: Callable[[], Example], file: Path) -> None:
    torch.manual_seed(0)
    model, inputs = make()
    torch.onnx.export(model.eval(), tuple(inputs), verbose=False).save(
        file, external_data=False
    )


def quantized_minilm(file: Path) -> None:
    shutil.copyfile(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"), file
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder: Path = parser.parse_args().folder
    for name, make in EXAMPLES.items():
        fetch(folder / f"{name}.onnx", partial(export, make))
    fetch(folder / "minilm_quantized.onnx", quantized_minilm)
