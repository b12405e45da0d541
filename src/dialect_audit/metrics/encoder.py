"""Run a text encoder over many texts, in batches of about equal length."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dialect_audit.errors import AuditError
from dialect_audit.runtime import hub
from dialect_audit.runtime.devices import choose_device, fitting, in_batches
from dialect_audit.runtime.packing import pack_linear_layers

MAX_TOKENS = 512
# Tokens times the model's width, on a CPU: enough for a fast product, and little padding.
VALUES_AT_ONCE = 768 * 1024


class Encoder:
    """With `classifier`, outputs are a text's logits; otherwise the vectors of its tokens."""

    def __init__(
        self,
        name: str,
        revision: str | None,
        layer: int | None = None,
        classifier: bool = False,
        device: str = "auto",
    ) -> None:
        transformers.logging.disable_progress_bar()
        self.name, self.revision = name, hub.load_revision(name, revision)
        self.config = self._load(transformers.AutoConfig)
        if layer is not None:
            if not 1 <= layer <= self.config.num_hidden_layers:
                raise AuditError(
                    f"{name} has no layer {layer}. Use 1 to {self.config.num_hidden_layers}."
                )
            self.config.num_hidden_layers = layer
        # bert-score asks for RoBERTa's leading space in each call, which transformers 5 ignores.
        spaced = layer is not None and self.config.model_type in ("roberta", "gpt2", "bart")
        options = {"add_prefix_space": True} if spaced else {}
        self.tokenizer = self._load(transformers.AutoTokenizer, **options)
        self.tokenizer.model_max_length = min(self.tokenizer.model_max_length, MAX_TOKENS)
        self.classifier, self.device = classifier, choose_device(device)
        with fitting(name, self.device):
            self.network = self._load_network().to(self.device)
        # For so many rows, torch's BLAS is faster than oneDNN unless it leaves AVX-512 unused.
        if self.device == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512":
            pack_linear_layers(self.network)

    def tokenize(self, text: str) -> tuple[list[int], bool]:
        """A text's tokens, cut to what the model reads, and whether it was cut."""
        tokens = self.tokenizer.encode(text.strip(), verbose=False)
        if len(tokens) <= self.tokenizer.model_max_length:
            return tokens, False
        return self.tokenizer.encode(text.strip(), truncation=True), True

    def outputs(self, texts: Sequence[Sequence[int]]) -> Iterator[dict[int, Tensor]]:
        """Batches of outputs for tokenised texts, by position."""

        @torch.no_grad()
        def run(batch: Sequence[int]) -> dict[int, Tensor]:
            rows = [torch.tensor(texts[i]) for i in batch]
            tokens = pad_sequence(rows, True, self.tokenizer.pad_token_id or 0).to(self.device)
            mask = pad_sequence([torch.ones_like(row) for row in rows], True).to(self.device)
            outputs = self.network(input_ids=tokens, attention_mask=mask)[0].cpu()
            return {
                i: (output if self.classifier else output[: len(texts[i])]).clone()
                for i, output in zip(batch, outputs, strict=True)
            }

        longest_first = sorted(range(len(texts)), key=lambda i: -len(texts[i]))
        if self.device != "cpu":
            return in_batches(longest_first, 64, run)
        most_tokens = VALUES_AT_ONCE // self.config.hidden_size
        return in_batches(longest_first, 64, run, lambda i: most_tokens // max(1, len(texts[i])))

    def _load_network(self) -> Any:
        loader = "AutoModelForSequenceClassification" if self.classifier else "AutoModel"
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # the dropped layers would be listed one by one
        try:
            network, report = self._load(
                getattr(transformers, loader),
                config=self.config,
                dtype=torch.float32,
                output_loading_info=True,
            )
        finally:
            transformers.logging.set_verbosity(verbosity)
        unused = () if self.classifier else ("pooler.",)
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
            raise AuditError(
                f"{self.name} has no weights for {missing[0]}, so its scores would be random. "
                "Name a model that was trained for this task."
            )
        return network

    def _load(self, loader: Any, **options: Any) -> Any:
        return hub.load(loader, self.name, self.revision, **options)
