"""Choose and open an engine. Nothing heavy is imported until one is needed."""

from typing import Any

from dialect_audit import cluster
from dialect_audit.generation.cluster_engine import ClusterEngine
from dialect_audit.generation.interface import Engine
from dialect_audit.generation.precision import settled
from dialect_audit.generation.switches import thinking_switch
from dialect_audit.runtime import hub
from dialect_audit.study import Decoding, Model


def local_settings(model: Model) -> dict[str, Any]:
    """A local model's part of a result's key."""
    settings = {**hub.identify(model.name, model.revision), "precision": settled(model).precision}
    return (
        settings if (switch := thinking_switch(model)) is None else {**settings, "thinking": switch}
    )


def open_engine(model: Model, decoding: Decoding) -> Engine:
    """The engine that the study names; for `auto`, the fastest one that runs the model."""
    if model.is_service:
        from dialect_audit.generation.server import ServerEngine

        return ServerEngine(model)
    if cluster.address():
        # Settled here, as in the key, whatever devices the workers have.
        return ClusterEngine(settled(model), open_local_engine)
    return open_local_engine(model, decoding)


def open_local_engine(model: Model, decoding: Decoding) -> Engine:
    from dialect_audit.generation.local import LocalEngine, UnsupportedError

    if model.engine == "ctranslate2" or model.precision == "int8":
        from dialect_audit.generation.ctranslate2_engine import CTranslate2Engine

        try:
            CTranslate2Engine.check_decoding(decoding)
            return CTranslate2Engine(model)
        except UnsupportedError as error:
            raise UnsupportedError(f"{error} Leave out `engine` and int8.") from error

    from dialect_audit.generation.transformers_engine import TransformersEngine

    if model.engine == "transformers":
        return TransformersEngine(model)

    from dialect_audit.generation.packed_engine import PackedEngine, fastest

    engine: LocalEngine = fastest(settled(model), PackedEngine, TransformersEngine)
    return engine
