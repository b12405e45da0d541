"""A float32 CPU engine for Llama-shaped models, built for many short answers to one cue."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
import transformers
from torch import Tensor

from dialect_audit.generation.chat import Prompt
from dialect_audit.generation.choosing import choose_tokens, uniform_draws
from dialect_audit.generation.llama import Llama, Memory
from dialect_audit.generation.local import LocalEngine, Outputs, Tokens, UnsupportedError, pad_left
from dialect_audit.study import Decoding, Model

PREFILL_TOKENS = 512  # enough rows for a fast product, few enough to stay in the CPU's cache
COHORTS_TO_FILL = 3  # more keep the batch fuller, and each costs a call to attention
SPARE_PLACES = 32


@dataclass
class _Cohort:
    """Rows that began together. `hidden` has the state from which each one's next token follows."""

    members: list[int]
    memory: Memory
    hidden: Tensor
    draws: Tensor
    step: int = 0


class PackedEngine(LocalEngine):
    """As rows finish, a new cohort joins those still running, so products keep their size."""

    name = "packed"
    default_batch_size = 192
    shares_prefix = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if not Llama.supports(self.config):
            raise UnsupportedError(
                f"Engine packed runs plain Llama models, and {model.title} is not one. "
                "Leave `engine` out."
            )
        self.llama = Llama(self.load(transformers.AutoModelForCausalLM, dtype=torch.float32))

    def outputs(
        self, prompts: Sequence[Prompt], groups: Mapping[Tokens, list[int]], decoding: Decoding
    ) -> Iterator[Outputs]:
        def room(member: int) -> int:
            return self.room(len(prompts[member].tokens) + decoding.max_new_tokens)

        waiting: deque[tuple[Tokens, list[int]]] = deque()
        for prefix, group in groups.items():
            while group:
                size = max(1, room(group[0]) // COHORTS_TO_FILL)
                waiting.append((prefix, group[:size]))
                group = group[size:]
        read_prefix = lru_cache(1)(torch.inference_mode()(self.llama.read_prefix))
        running: list[_Cohort] = []
        written: dict[int, list[int]] = {}
        while waiting or running:
            prefix, members = waiting[0] if waiting else ((), [])
            rows = [*(member for cohort in running for member in cohort.members), *members]
            if members and (not running or sum(1 / room(member) for member in rows) <= 1):
                waiting.popleft()
                cohort = self._begin(prompts, members, read_prefix(prefix), decoding)
                running.append(cohort)
                written |= {member: [] for member in members}
            elif finished := self._advance(running, written, decoding):
                yield {member: written.pop(member) for member in finished}

    @torch.inference_mode()
    def _begin(
        self,
        prompts: Sequence[Prompt],
        members: Sequence[int],
        prefix: Memory | None,
        decoding: Decoding,
    ) -> _Cohort:
        own = [prompts[member].tokens[prefix.used if prefix else 0 :] for member in members]
        distinct = list(dict.fromkeys(own))  # samples of one prompt read it once
        padded, is_real = pad_left(distinct, 0)
        tokens, width = torch.tensor(padded), len(padded[0])
        memory = self.llama.new_memory(
            (~torch.tensor(is_real)).sum(1), width + SPARE_PLACES, prefix
        )
        chunk, states = max(1, PREFILL_TOKENS // width), []
        for start in range(0, len(distinct), chunk):
            part = memory.part(slice(start, start + chunk))
            # Padding is never seen, but must hold numbers for its zero weights to multiply.
            part.used = int(part.padding.min())
            for layer in part.layers:
                layer[:, :, :, : part.used] = 0
            states.append(self.llama.read(tokens[start : start + chunk, part.used :], [part]))
        memory.used, copies = width, torch.tensor([distinct.index(each) for each in own])
        if len(distinct) < len(own):
            memory.resize(copies, width + SPARE_PLACES)
        draws = uniform_draws([prompts[member].seed for member in members], decoding.max_new_tokens)
        return _Cohort(list(members), memory, torch.cat(states)[copies], draws)

    @torch.inference_mode()
    def _advance(
        self, running: list[_Cohort], written: dict[int, list[int]], decoding: Decoding
    ) -> list[int]:
        """Write one more token in every row, and give the rows that it finished."""
        logits = self.llama.logits(torch.cat([cohort.hidden for cohort in running]))
        draws = torch.cat([cohort.draws[:, cohort.step] for cohort in running])
        chosen = choose_tokens(logits, decoding, draws).split([len(c.members) for c in running])
        finished, next_tokens = [], []
        for cohort, tokens in zip(running, chosen, strict=True):
            cohort.step += 1
            ends = torch.isin(tokens, torch.tensor(self.chat.stop_tokens))
            ends |= cohort.step == decoding.max_new_tokens
            for member, token, ended in zip(
                cohort.members, tokens.tolist(), ends.tolist(), strict=True
            ):
                written[member].append(token)
                finished += [member] * ended
            memory = cohort.memory
            kept = memory.keep(~ends)
            cohort.members = [cohort.members[row] for row in kept.tolist()]
            cohort.draws = cohort.draws[kept]
            if memory.used == memory.layers[0].shape[-2]:
                memory.resize(torch.arange(len(kept)), memory.used + SPARE_PLACES)
            next_tokens.append(tokens[kept, None])
        running[:] = [cohort for cohort in running if cohort.members]
        if running:
            states = self.llama.read(torch.cat(next_tokens), [c.memory for c in running])
            sizes = [len(cohort.members) for cohort in running]
            for cohort, hidden in zip(running, states.split(sizes), strict=True):
                cohort.hidden = hidden
        return finished
