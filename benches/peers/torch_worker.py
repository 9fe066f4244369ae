"""PyTorch's side of the comparisons. It takes the arguments and requests of `peer-worker`."""

import json
import sys
import time
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer, logging


class Peer:
    def __init__(self, folder: str, flags: list[str]) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModel.from_pretrained(folder)
        if self.model.config.is_encoder_decoder:
            self.model = self.model.get_encoder()
        self.model.train("--train" in flags)
        if "--checkpointing" in flags:
            self.model.gradient_checkpointing_enable()
        # The fused optimizer is PyTorch's fastest on a CPU.
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=1e-5, fused=True)

    def encode(self, given: dict[str, list[int]]) -> torch.Tensor:
        inputs = {"input_ids": torch.tensor([given["tokens"]])}
        if self.model.config.model_type == "longformer":
            inputs["global_attention_mask"] = torch.zeros_like(inputs["input_ids"])
            inputs["global_attention_mask"][0, given["globals"]] = 1
        with torch.inference_mode(not self.model.training):
            states: torch.Tensor = self.model(**inputs).last_hidden_state[0]
        return states

    def answer(self, task: str, argument: Any) -> object:
        if task == "tokenize":
            return self.tokenizer(argument, add_special_tokens=False)["input_ids"]
        started = time.perf_counter()
        states = self.encode(argument)
        if task == "train":
            states.square().mean().backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
        return states.tolist() if task == "states" else time.perf_counter() - started


def main() -> None:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    peer = Peer(sys.argv[1], sys.argv[2:])
    for line in sys.stdin:
        [(task, argument)] = json.loads(line).items()
        print(json.dumps(peer.answer(task, argument)), flush=True)


if __name__ == "__main__":
    main()
