"""Times PyTorch and transformers on the shapes of `gpu-check`, in bf16, with random weights."""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch.nn import functional
from transformers import AutoModel, BertConfig, LongformerConfig

SEQUENCES, GLOBAL_SPACING, RUNS = 16, 32, 9
Forward = Callable[[], torch.Tensor]


@dataclass
class Shape:
    width: int = 768
    heads: int = 12
    layers: int = 12
    words: int = 30522
    tokens: int = 512


def median(work: Callable[[], object]) -> float:
    times = []
    for _ in range(2 + RUNS):
        started = time.perf_counter()
        work()
        if torch.get_default_device().type == "cuda":
            torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - started))
    return statistics.median(times[2:])


def layers(shape: Shape, training: bool) -> dict[str, Forward]:
    def draw(*sizes: int) -> torch.Tensor:
        return torch.randn(sizes, dtype=torch.bfloat16, requires_grad=training)

    width, rate = shape.width, 0.1 * training
    q, k, v = (draw(SEQUENCES, shape.heads, shape.tokens, width // shape.heads) for _ in range(3))
    x, scale, shift = draw(SEQUENCES * shape.tokens, width), draw(width), draw(width)
    weight, bias, groups = draw(4 * width, width), draw(4 * width), x.view(-1, 32, width)
    return {
        "full attention": lambda: functional.scaled_dot_product_attention(q, k, v, dropout_p=rate),
        "residual with LayerNorm": lambda: functional.layer_norm(
            functional.dropout(x, rate) + x, [width], scale, shift
        ),
        "linear, bias and GELU": lambda: functional.gelu(functional.linear(x, weight, bias)),
        "pooling over sentences": lambda: (groups @ scale).softmax(1).unsqueeze(1) @ groups,
    }


def encoder(shape: Shape, is_long: bool, training: bool) -> Callable[[], None]:
    length = shape.tokens * (8 if is_long else 1)
    sizes = {
        "vocab_size": shape.words,
        "hidden_size": shape.width,
        "intermediate_size": 4 * shape.width,
        "num_hidden_layers": shape.layers,
        "num_attention_heads": shape.heads,
        "max_position_embeddings": length + 2,
        "attention_window": shape.tokens,
    }
    config = (LongformerConfig if is_long else BertConfig).from_dict(sizes)
    model = AutoModel.from_config(config, add_pooling_layer=False).train(training)
    model = model if training else model.bfloat16()
    tokens = torch.randint(2, shape.words, (SEQUENCES * shape.tokens // length, length))
    inputs = {"input_ids": tokens}
    if is_long:
        inputs["global_attention_mask"] = torch.zeros_like(tokens)
        inputs["global_attention_mask"][:, ::GLOBAL_SPACING] = 1
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)

    def step() -> None:
        mixed = torch.autocast(tokens.device.type, torch.bfloat16, enabled=training)
        with torch.inference_mode(not training), mixed:
            states = model(**inputs).last_hidden_state
        if training:
            states.float().square().mean().backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    return step


def with_backward(forward: Forward) -> Callable[[], None]:
    return lambda: torch.autograd.backward(forward().float().square().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", nargs="?", default="cuda")
    parser.add_argument("--small", action="store_true", help="tiny shapes, for a dry run")
    args = parser.parse_args()
    torch.set_default_device(args.device)
    shape = Shape(16, 2, 2, 50, 40) if args.small else Shape()

    print(f"{args.device + ', PyTorch, bf16: milliseconds':<40} {'inference':>9} {'training':>9}")
    trained = layers(shape, training=True)
    for name, forward in layers(shape, training=False).items():
        print(f"{name:<40} {median(forward):>9.2f} {median(with_backward(trained[name])):>9.2f}")
    for name, is_long in [("BERT", False), ("Longformer", True)]:
        times = [median(encoder(shape, is_long, training)) for training in (False, True)]
        print(f"{name:<40} {times[0]:>9.2f} {times[1]:>9.2f}")


if __name__ == "__main__":
    main()
