"""One contender of generation.py, in a process of its own so that its start-up can be timed.

It reads requests from a JSON file, and replaces them by its texts and its seconds after loading.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

from dialect_audit import study
from dialect_audit.generation import Request, open_engine
from dialect_audit.runtime import hub

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DECODING = study.Decoding()
BATCH = 32
LLAMA_CPP = {"parallel": 16, "kv-unified": None}  # the fastest of those in docs/performance.md
Answer = Callable[[Sequence[Request]], list[str]]


def plain() -> Answer:
    import torch
    import transformers

    revision = hub.load_revision(MODEL)
    tokenizer = hub.load(transformers.AutoTokenizer, MODEL, revision, padding_side="left")
    model = hub.load(transformers.AutoModelForCausalLM, MODEL, revision, dtype=torch.float32)

    def complete(batch: Sequence[Request]) -> list[str]:
        chats = [request.messages for request in batch]
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        output = model.generate(**inputs, do_sample=False, max_new_tokens=DECODING.max_new_tokens)
        new = output[:, inputs["input_ids"].shape[1] :]
        return tokenizer.batch_decode(new, skip_special_tokens=True)

    return lambda requests: [text for batch in batched(requests, BATCH) for text in complete(batch)]


def ours(**settings: Any) -> Answer:
    engine = open_engine(study.Model(name=MODEL, **settings), DECODING)

    def answer(requests: Sequence[Request]) -> list[str]:
        found = {i: r for batch in engine.generate(requests, DECODING) for i, r in batch.items()}
        return [found[i].response for i in range(len(requests))]

    return answer


def llama_cpp(changes: dict[str, Any]) -> Answer:
    from peers import llama_server

    settings = LLAMA_CPP | changes
    return ours(engine="openai", url=llama_server(settings), concurrency=settings["parallel"])


def lm_eval() -> Answer:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    revision = hub.load_revision(MODEL)
    model = HFLM(MODEL, revision=revision, dtype="float32", device="cpu", batch_size=BATCH)
    settings = {"until": [], "do_sample": False, "max_gen_toks": DECODING.max_new_tokens}
    return lambda requests: model.generate_until(
        [
            Instance("generate_until", {}, (model.apply_chat_template(r.messages), settings), i)
            for i, r in enumerate(requests)
        ]
    )


def inspect_ai() -> Answer:
    import asyncio

    from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, get_model

    model = get_model(
        f"hf/{MODEL}",
        config=GenerateConfig(max_tokens=DECODING.max_new_tokens, max_connections=BATCH),
        **{"device": "cpu", "dtype": "float32", "batch_size": BATCH, "do_sample": False},
    )
    turns = {"system": ChatMessageSystem, "user": ChatMessageUser}

    async def answer(requests: Sequence[Request]) -> list[str]:
        chats = ([turns[m["role"]](content=m["content"]) for m in r.messages] for r in requests)
        return [each.completion for each in await asyncio.gather(*map(model.generate, chats))]

    return lambda requests: asyncio.run(answer(requests))


CONTENDERS: dict[str, Callable[[], Answer]] = {
    "plain": plain,
    "packed": partial(ours, engine="packed"),
    "ctranslate2": partial(ours, engine="ctranslate2"),
    "llama.cpp": lambda: llama_cpp(json.loads(os.environ.get("LLAMA_CPP_CHANGES", "{}"))),
    "lm-eval": lm_eval,
    "inspect": inspect_ai,
}

if __name__ == "__main__":
    name, exchange = sys.argv[1], Path(sys.argv[2])
    asked = [Request(tuple(map(tuple, t)), text) for t, text in json.loads(exchange.read_text())]
    loaded = CONTENDERS[name]()
    start = time.perf_counter()
    texts = [text.strip() for text in loaded(asked)]
    exchange.write_text(json.dumps([texts, time.perf_counter() - start]))
