"""cuBLAS and whole models, through PyTorch on an NVIDIA GPU. See `serve.py`.

A product's factors and result stay on the device. A model's inputs go up and its result comes
down in each call, as ours do. Every call waits for the device.
"""

from typing import Any

import timm  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]
from serve import Array, Call, serve

DEVICE = "cuda"


class OnDevice:
    """A result that comes down only if it is saved."""

    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor

    def __array__(self, *_: Any, **__: Any) -> Any:
        return self.tensor.cpu().numpy()


def product(factors: list[Array], allows_tf32: bool) -> Call:
    torch.backends.cuda.matmul.allow_tf32 = allows_tf32
    a, b = (torch.from_numpy(factor).to(DEVICE) for factor in factors)
    c = torch.empty_like(a)

    def call() -> Any:
        torch.matmul(a, b, out=c)
        torch.cuda.synchronize()
        return [OnDevice(c)]

    return call


def prepare(task: str, inputs: list[Array]) -> Call:
    if task in ("f32", "tf32", "f16"):
        return product(inputs, task == "tf32")
    # These are PyTorch's defaults, under which convolutions use TF32 and products do not.
    torch.backends.cuda.matmul.allow_tf32 = False
    if task == "resnet18":
        model = timm.create_model("resnet18.a1_in1k", pretrained=True)
    else:
        name = "sentence-transformers/all-MiniLM-L6-v2"
        model = transformers.BertModel.from_pretrained(name, add_pooling_layer=False)
    model = model.eval().to(DEVICE)

    def call() -> Any:
        result = model(*(torch.from_numpy(array).to(DEVICE) for array in inputs))
        return [(result if task == "resnet18" else result[0]).cpu().numpy()]

    return call


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    serve(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}", prepare)
