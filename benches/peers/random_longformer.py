"""Saves a Longformer of longformer-base-4096's shape with seeded random weights."""

import argparse

import torch
from transformers import AutoTokenizer, LongformerConfig, LongformerModel
from worker import folder_of

SHAPE = {
    "vocab_size": 50265,
    "max_position_embeddings": 4098,
    "type_vocab_size": 1,
    "layer_norm_eps": 1e-5,
    "attention_window": [512] * 12,
    # At the default of 0.02, attention is nearly uniform and would hide a wrong window.
    "initializer_range": 0.05,
}
SMALL = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "attention_window": [64] * 2,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--small", action="store_true", help="two narrow layers instead")
    args = parser.parse_args()
    folder, shape = args.folder, SHAPE | SMALL if args.small else SHAPE

    torch.manual_seed(1)
    LongformerModel(LongformerConfig.from_dict(shape)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(folder_of("FacebookAI/roberta-base")).save_pretrained(folder)


if __name__ == "__main__":
    main()
