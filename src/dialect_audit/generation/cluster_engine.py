"""An engine whose requests are answered by the local engines of a cluster's workers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from dialect_audit import cluster
from dialect_audit.generation.interface import Engine, Reply, Request
from dialect_audit.study import Decoding, Model

# Two of the packed engine's batches, so that it can refill as replies end.
REQUESTS_AT_ONCE = 384
Open = Callable[[Model, Decoding], Engine]


class ClusterEngine:
    """Its `name` is that of the engine that wrote the latest batch, as workers may differ."""

    def __init__(self, model: Model, open_on_worker: Open) -> None:
        self.model, self._open = model, open_on_worker
        self.name: str = model.engine

    def generate(
        self, requests: Sequence[Request], decoding: Decoding
    ) -> Iterator[dict[int, Reply]]:
        answer = partial(_answer, self._open, self.model, decoding)
        for batch in spread_requests(answer, requests, self.model):
            self.name, _ = next(iter(batch.values()))
            yield {at: reply for at, (_, reply) in batch.items()}


def spread_requests[Result](
    work: Callable[[Sequence[Request]], Iterator[Mapping[int, Result]]],
    requests: Sequence[Request],
    model: Model,
) -> Iterator[Mapping[int, Result]]:
    """Requests of one template go together, so that a worker reads their shared prefix once."""
    return cluster.spread(
        work,
        requests,
        (model.name, model.revision),
        2 * model.batch_size if model.batch_size else REQUESTS_AT_ONCE,
        lambda request: (request.template, -len(request.text), request.text),
    )


def _answer(
    open_engine: Open, model: Model, decoding: Decoding, requests: Sequence[Request]
) -> Iterator[dict[int, tuple[str, Reply]]]:
    # Only the temperature bears on the choice of engine, so no other setting loads it again.
    choosing = Decoding(temperature=decoding.temperature)
    engine = cluster.loaded(open_engine, model, choosing)
    for batch in engine.generate(requests, decoding):
        yield {at: (engine.name, reply) for at, reply in batch.items()}
