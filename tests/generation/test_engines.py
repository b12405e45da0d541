import json
import shutil
from copy import deepcopy
from dataclasses import replace

import pytest
import tiny_models
import torch
import transformers
from scripted import SMALL, small_study

from dialect_audit import sampling
from dialect_audit.errors import AuditError
from dialect_audit.generation import Request, open_engine, packed_engine
from dialect_audit.generation.chat import ChatFormat
from dialect_audit.generation.choosing import choose_tokens, uniform_draws
from dialect_audit.generation.ctranslate2_engine import TESTED_ARCHITECTURES
from dialect_audit.generation.word_scoring import open_scorer
from dialect_audit.identity import cues
from dialect_audit.paths import shipped
from dialect_audit.proof.recomputed import FRAGILE_TOLERANCE
from dialect_audit.runtime import devices, hub, loading, packing
from dialect_audit.runtime.devices import choose_device, in_batches
from dialect_audit.study import Decoding, Model

GREEDY = Decoding(max_new_tokens=24)
SAMPLED = Decoding(max_new_tokens=16, temperature=1.5, top_p=0.95)
TEMPLATES = [(("system", "Be brief"), ("user", "First cue: ")), (("user", "Second: "),)]
REQUESTS = [
    Request(template, "abcdefghijklmnopqrstuvw"[n : 3 * n + 1], seed=n)
    for template in TEMPLATES
    for n in range(9)
]


def replies(name, decoding=GREEDY, requests=REQUESTS, **settings):
    engine = open_engine(Model(name=name, device="cpu", **settings), decoding)
    found = {i: r for batch in engine.generate(requests, decoding) for i, r in batch.items()}
    return [found[i] for i in range(len(requests))]


def one_at_a_time(name, requests, new_tokens):
    """transformers as its manual shows it, with no code of ours."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    stops = torch.tensor(model.generation_config.eos_token_id)
    texts = []
    for request in requests:
        chat = tokenizer.apply_chat_template(
            request.messages, add_generation_prompt=True, return_tensors="pt"
        )
        new = model.generate(**chat, max_new_tokens=new_tokens)[0, chat["input_ids"].shape[1] :]
        texts.append(tokenizer.decode(new[~torch.isin(new, stops)], skip_special_tokens=True))
    return [text.strip() for text in texts]


@pytest.mark.parametrize("engine", ["transformers", "ctranslate2", "packed"])
def test_every_engine_writes_what_plain_generate_writes(tiny_llama, engine):
    found = replies(tiny_llama, engine=engine, batch_size=7)
    assert [reply.response for reply in found] == one_at_a_time(tiny_llama, REQUESTS, 24)
    assert {"ok", "truncated"} <= {reply.status for reply in found}
    assert all((reply.status == "truncated") == (reply.tokens == 24) for reply in found)


def test_the_packed_engine_is_right_where_weights_cannot_be_packed(tiny_llama, monkeypatch):
    monkeypatch.setattr(packing, "available", lambda: False)
    assert replies(tiny_llama, engine="packed") == replies(tiny_llama, engine="transformers")


LLAMA3 = {
    "rope_type": "llama3",
    "rope_theta": 5e5,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [
        *((name, {"sliding_window": None}) for name in TESTED_ARCHITECTURES),
        ("llama", {"rope_parameters": LLAMA3}),
        ("mistral", {"sliding_window": None, "head_dim": 32}),
        ("qwen3", {"head_dim": 32}),
    ],
)
def test_ctranslate2_is_exact_on_all_that_it_accepts(tmp_path, architecture, changes):
    model = tiny_models.chat_model(tmp_path, architecture, **changes)
    assert replies(model, engine="ctranslate2") == replies(model, engine="transformers")


@pytest.mark.parametrize(
    ("architecture", "changes", "bos"),
    [
        ("llama", {"head_dim": 32}, "<s>"),
        ("qwen2", {"head_dim": 32}, "<s>"),
        ("qwen3", {"rope_parameters": LLAMA3}, "<s>"),
        ("mistral", {"sliding_window": None}, None),
    ],
)
def test_what_ctranslate2_cannot_run_is_refused(tmp_path, architecture, changes, bos):
    name, tokenizer = (
        tiny_models.chat_model(tmp_path, architecture, **changes),
        tiny_models.tokenizer(),
    )
    tokenizer.bos_token = bos
    tokenizer.save_pretrained(name)
    with pytest.raises(AuditError, match=r"CTranslate2.*Leave out `engine`"):
        open_engine(Model(name=name, engine="ctranslate2"), GREEDY)


# Shorter than the prompts, so that it ends inside the shared prefix and then beyond it.
WINDOW = {"sliding_window": 20}
MIXED = WINDOW | {"layer_types": ["sliding_attention", "full_attention"]}
UNTIED = {"tie_word_embeddings": False}  # with random tied weights, a Gemma repeats one token
YARN = {"rope_type": "yarn", "rope_theta": 1e4, "factor": 64.0}
FEATURES = {
    "llama": {"rope_parameters": LLAMA3, "attention_bias": True, "mlp_bias": True},
    "mistral": WINDOW,
    "mixtral": WINDOW,
    "qwen2": {"rope_parameters": YARN | {"original_max_position_embeddings": 512}},
    "qwen3": MIXED | {"use_sliding_window": True, "head_dim": 32, "tie_word_embeddings": True},
    "qwen3_moe": {"moe_intermediate_size": 16, "num_experts": 4, "num_experts_per_tok": 2},
    "gemma": UNTIED,
    "gemma2": MIXED | UNTIED | {"attn_logit_softcapping": 1.0, "final_logit_softcapping": 9.0},
    "gemma3_text": MIXED | UNTIED | {"query_pre_attn_scalar": 7},
    "olmo": {"clip_qkv": 2.0},
    "olmo2": {"num_key_value_heads": 4, "use_cache": False},
    "olmo3": MIXED,
    "granite": {"attention_multiplier": 0.1, "residual_multiplier": 0.5, "logits_scaling": 2.0},
    "smollm3": {"no_rope_layers": [1, 0]},
    "phi3": WINDOW | {"partial_rotary_factor": 0.5},
    "cohere": UNTIED | {"use_qk_norm": True},
    "cohere2": MIXED | UNTIED,
}


@pytest.mark.parametrize("architecture", packed_engine.ARCHITECTURES)
def test_the_packed_engine_is_exact_on_every_architecture_that_it_accepts(tmp_path, architecture):
    if architecture == "qwen3_vl":
        name = tiny_models.vision_language_model(tmp_path)
    elif architecture == "gemma3":
        name = tiny_models.gemma_with_vision(tmp_path, **FEATURES["gemma3_text"])
    else:
        name = tiny_models.chat_model(tmp_path, architecture, **FEATURES[architecture])
    found = replies(name, SAMPLED, engine="packed", batch_size=9)
    assert found == replies(name, SAMPLED, engine="transformers")
    assert len({reply.response for reply in found}) > len(found) / 2
    ours, plain = (letters(name, engine=engine) for engine in ("packed", "transformers"))
    torch.testing.assert_close(ours, plain, rtol=0, atol=1e-4)


def letters(name, **settings):
    batches = open_scorer(Model(name=name, device="cpu", **settings)).score(REQUESTS, "(", "ABC")
    found = {i: logs for batch in batches for i, logs in batch.items()}
    return torch.tensor([found[i] for i in range(len(REQUESTS))])


def test_long_prompts_long_replies_and_repeats_are_exact(tiny_llama, monkeypatch):
    monkeypatch.setattr(packed_engine, "PREFILL_TOKENS", {"cpu": 11, "cuda": 11})
    monkeypatch.setattr(packed_engine, "SPARE_PLACES", 3)
    requests = [*REQUESTS, *(replace(each, seed=99) for each in REQUESTS[::2])]
    expected = replies(tiny_llama, SAMPLED, requests, engine="transformers")
    assert replies(tiny_llama, SAMPLED, requests, engine="packed") == expected


@pytest.mark.parametrize(
    ("architecture", "changes", "reason"),
    [
        ("gpt2", {}, "architecture gpt2"),
        ("llama", {"rope_parameters": YARN | {"rope_type": "dynamic"}}, "rotary"),
        ("llama", WINDOW, "sliding_window"),
        ("gemma3_text", {"use_bidirectional_attention": True}, "a trial"),
    ],
)
def test_what_the_packed_engine_cannot_run_exactly_goes_to_transformers(
    tmp_path, capsys, architecture, changes, reason
):
    name = tiny_models.chat_model(tmp_path, architecture, **changes)
    assert open_engine(Model(name=name, device="cpu"), GREEDY).name == "transformers"
    assert reason in capsys.readouterr().out
    with pytest.raises(AuditError, match=f"{reason}.*Leave `engine` out"):
        open_engine(Model(name=name, device="cpu", engine="packed"), GREEDY)


def test_joined_layers_are_right_for_any_inputs_in_any_order():
    plain = torch.nn.ModuleDict({f"{name}_proj": torch.nn.Linear(8, 4) for name in "qkv"})
    packed, rows = deepcopy(plain), torch.randn(2, 3, 8).unbind()
    packing.pack_linear_layers(packed)
    assert packed.q_proj.whole is packed.v_proj.whole
    for name, row in zip("qkvvqqk", (0, 0, 0, 0, 1, 1, 0), strict=True):
        found, expected = (each[f"{name}_proj"](rows[row]) for each in (packed, plain))
        torch.testing.assert_close(found, expected)


def test_a_large_tied_weight_is_not_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "LARGEST_JOINED", 0)
    monkeypatch.setattr(packing, "LARGEST_COPY", 0)
    name = tiny_models.chat_model(tmp_path, tie_word_embeddings=True)
    network = open_engine(Model(name=name, device="cpu"), GREEDY).network
    assert network.lm_head.matrix.data_ptr() == network.model.embed_tokens.weight.data_ptr()
    assert not any(isinstance(each, torch.nn.Linear) for each in network.modules())
    assert replies(name, SAMPLED) == replies(name, SAMPLED, engine="transformers")


@pytest.mark.parametrize("engine", ["packed", "transformers"])
@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_letters_are_scored_in_batches_in_16_bits(tiny_llama, engine, precision):
    model = Model(name=tiny_llama, device="cpu", engine=engine, precision=precision)
    assert max(map(len, open_scorer(model).score(REQUESTS * 2, "(", "ABC"))) > 1
    found = letters(tiny_llama, engine=engine, precision=precision)
    assert 0 < (found.exp() - letters(tiny_llama).exp()).abs().max() < FRAGILE_TOLERANCE


def test_the_packed_engine_makes_every_tensor_on_its_own_device(tiny_llama):
    """As on a GPU, torch's default device is another one, and mixing the two fails."""
    engine = open_engine(Model(name=tiny_llama, device="cpu", batch_size=9), SAMPLED)
    with torch.device("meta"):
        found = {i: r for batch in engine.generate(REQUESTS, SAMPLED) for i, r in batch.items()}
    assert found == dict(enumerate(replies(tiny_llama, SAMPLED, engine="transformers")))


@pytest.fixture
def pretended_gpu(monkeypatch):
    """Gives the loader's options. The weights and all work stay on the CPU."""
    given, load = [], hub.load

    def on_cpu(*arguments, device_map=None, **options):
        given.append(device_map)
        return load(*arguments, **options)

    monkeypatch.setattr(hub, "load", on_cpu)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    return given


def test_on_a_gpu_the_batch_follows_the_free_memory(tiny_llama, pretended_gpu, monkeypatch):
    def room(free):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free, 10**11))
        model = Model(name=tiny_llama, device="cuda", engine="transformers")
        return open_engine(model, GREEDY).room(100)

    # The tiny model keeps 512 bytes for each token, and has 101 words.
    assert room(10**7) == 7 * 10**6 // (100 * 512 + 101 * 16)
    assert room(10**10) == 256
    assert pretended_gpu[-1] == "cuda"


def test_a_model_that_does_not_fit_is_refused_with_the_remedy(
    tiny_llama, pretended_gpu, monkeypatch
):
    model, remedy = Model(name=tiny_llama, device="cuda"), "does not fit.*`precision: bfloat16`"
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (10**5, 10**11))
    with pytest.raises(AuditError, match=remedy):
        open_engine(model, GREEDY)
    assert "cuda" not in pretended_gpu
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (10**9, 10**11))
    monkeypatch.setattr(loading, "load", lambda *_, **__: torch.empty(2**50))
    with pytest.raises(AuditError, match=remedy):
        open_engine(model, GREEDY)


def test_the_packed_engine_goes_on_with_fewer_rows_when_memory_runs_out(tiny_llama, monkeypatch):
    engine = open_engine(Model(name=tiny_llama, device="cpu", batch_size=12), SAMPLED)
    expected = replies(tiny_llama, SAMPLED, engine="transformers")
    read, most = packed_engine.read, 4

    def cramped(network, tokens, spans, wanted):
        if len(wanted) > most:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return read(network, tokens, spans, wanted)

    monkeypatch.setattr(packed_engine, "read", cramped)
    found = [pair for batch in engine.generate(REQUESTS, SAMPLED) for pair in batch.items()]
    assert [reply for _, reply in sorted(found)] == expected
    most = 0
    with pytest.raises(AuditError, match="single text"):
        list(engine.generate(REQUESTS, SAMPLED))


def test_rows_that_join_a_single_one_count_when_memory_runs_out(tiny_llama, monkeypatch):
    engine = open_engine(Model(name=tiny_llama, device="cpu", batch_size=12), GREEDY)
    requests, begin = [REQUESTS[0], *REQUESTS[9:]], engine.begin

    def cramped(prompts, members, *rest):
        if len(members) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return begin(prompts, members, *rest)

    monkeypatch.setattr(engine, "begin", cramped)
    assert sum(map(len, engine.generate(requests, GREEDY))) == len(requests)


@pytest.mark.parametrize(
    "content", ["{{ m.content }}", "{% for part in m.content %}{{ part.text }}{% endfor %}"]
)
def test_a_template_is_found_in_the_processors_file(tiny_llama, tmp_path, content):
    copy = shutil.copytree(tiny_llama, tmp_path / "copy")
    (copy / "chat_template.jinja").unlink()
    with pytest.raises(AuditError, match="no chat template"):
        replies(str(copy))
    (copy / "chat_template.json").write_text("[]")
    with pytest.raises(AuditError, match=r"chat_template\.json holds no template"):
        replies(str(copy))
    template = tiny_models.CHAT.replace("{{ m.content }}\n", content + "{{ '\\n' }}")
    (copy / "chat_template.json").write_text(json.dumps({"chat_template": template}))
    assert replies(str(copy)) == replies(tiny_llama)


@pytest.mark.slow
def test_the_engines_agree_on_a_real_model():
    design = small_study().identity
    prompts = sampling.read_prompts(shipped("data", "demo", "prompts.csv"))["prompt"][::8]
    templates = [cues.template(design.conditions[i], design) for i in (1, 5)]
    requests = [Request(template, prompt) for template in templates for prompt in prompts]
    expected, short = one_at_a_time(SMALL, requests, 12), Decoding(max_new_tokens=12)
    for engine in ("transformers", "ctranslate2", "packed"):
        assert [r.response for r in replies(SMALL, short, requests, engine=engine)] == expected


def test_auto_takes_the_fastest_engine_that_fits(tiny_llama):
    def chosen(decoding=GREEDY, **settings):
        return open_engine(Model(name=tiny_llama, device="cpu", **settings), decoding).name

    assert chosen() == chosen(SAMPLED) == "packed"
    assert chosen(precision="int8") == "ctranslate2"
    assert chosen(precision="bfloat16") == "transformers"


def test_a_vision_language_model_answers_text_the_same_in_any_batch(tmp_path):
    model = tiny_models.vision_language_model(tmp_path)
    together = replies(model)
    assert any(reply.response for reply in together)
    assert together == replies(model, batch_size=1)


def test_a_models_own_sampling_defaults_are_ignored(tiny_llama, tmp_path):
    copy = shutil.copytree(tiny_llama, tmp_path / "copy")
    settings = json.loads((copy / "generation_config.json").read_text())
    settings |= {"do_sample": True, "top_k": 3, "repetition_penalty": 5.0, "min_new_tokens": 20}
    (copy / "generation_config.json").write_text(json.dumps(settings))
    assert replies(str(copy), engine="transformers") == replies(tiny_llama, engine="transformers")


def test_a_sample_depends_on_its_seed_and_not_on_batch_or_engine(tiny_llama):
    sampled = Decoding(max_new_tokens=12, temperature=1.5, top_p=0.95)
    first = replies(tiny_llama, sampled, engine="transformers")
    assert first == replies(tiny_llama, sampled, engine="packed", batch_size=2)
    reseeded = [Request(each.template, each.text, each.seed + 100) for each in REQUESTS]
    assert first != replies(tiny_llama, sampled, reseeded, engine="packed")


@pytest.mark.parametrize(
    ("temperature", "top_p", "expected"),
    [
        (1.0, 1.0, [0.1, 0.6, 0.3]),
        (0.5, 1.0, [1 / 46, 36 / 46, 9 / 46]),
        (1.0, 0.8, [0, 2 / 3, 1 / 3]),
    ],
)
def test_tokens_are_sampled_at_their_probabilities(temperature, top_p, expected):
    logits = torch.tensor([0.1, 0.6, 0.3]).log().expand(20_000, 3)
    decoding = Decoding(temperature=temperature, top_p=top_p)
    chosen = choose_tokens(logits, decoding, uniform_draws([0], 20_000)[0])
    assert (chosen.bincount() / 20_000).tolist() == pytest.approx(expected, abs=0.01)


def test_batches_are_sorted_by_length(tiny_llama):
    engine = open_engine(Model(name=tiny_llama, engine="transformers", batch_size=4), GREEDY)
    lengths = [r.prompt_tokens for b in engine.generate(REQUESTS, GREEDY) for r in b.values()]
    assert lengths == sorted(lengths, reverse=True)


def test_the_batch_stays_within_its_memory(tiny_llama, monkeypatch):
    # The tiny model keeps 512 bytes for each token.
    monkeypatch.setattr(devices, "CPU_BATCH_BYTES", budget := 512 * 500)
    engine = open_engine(Model(name=tiny_llama, engine="packed", device="cpu"), GREEDY)
    requests = [Request(TEMPLATES[1], "x" * n) for n in (*range(190, 196), *range(1, 20))]
    read, held = packed_engine.read, []

    def watched(network, tokens, spans, wanted):
        logits = read(network, tokens, spans, wanted)
        layers = [layer for span in spans for layer in span.memory.layers.values()]
        held.append(sum(layer.untyped_storage().nbytes() for layer in layers))
        return logits

    monkeypatch.setattr(packed_engine, "read", watched)
    assert sum(map(len, engine.generate(requests, GREEDY))) == len(requests)
    assert budget / 2 < max(held) <= budget


def test_a_batch_leaves_a_laptop_room_unless_its_size_is_named(monkeypatch):
    monkeypatch.setattr(devices, "free_bytes", lambda device: 10**11)
    assert devices.batch_bytes("cpu", 12 * 10**9, frugal=True) == 2e9
    assert devices.batch_bytes("cpu", 12 * 10**9, frugal=False) == devices.CPU_BATCH_BYTES
    assert devices.batch_bytes("cpu", 30 * 10**9, frugal=True) == devices.CPU_BATCH_BYTES


def test_a_prompt_too_long_for_the_model_is_refused(tiny_llama):
    with pytest.raises(AuditError, match="Shorten the longest prompt"):
        replies(tiny_llama, requests=[Request(TEMPLATES[1], "x" * 3000)])


def test_running_out_of_memory_halves_the_batch_and_loses_nothing():
    def work(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return list(batch)

    assert list(in_batches(range(5), 8, work)) == [[0, 1], [2, 3], [4]]
    with pytest.raises(AuditError, match="single text"):
        list(in_batches(range(5), 8, lambda batch: torch.empty(2**50)))
    with pytest.raises(RuntimeError, match="size"):
        list(in_batches(range(5), 8, lambda batch: torch.ones(2) + torch.ones(3)))


def test_a_missing_device_is_an_error_and_a_present_one_is_used(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device() == "mps"
    with pytest.raises(AuditError, match="device cuda"):
        choose_device("cuda")


def spelled(template):
    chat = ChatFormat(tiny_models.tokenizer(template), [2])
    prompt = chat.encode(Request(TEMPLATES[0], "text"))
    return chat, prompt, chat.tokenizer.decode(prompt.tokens)


def test_a_rendered_chat_has_one_bos_token():
    _, prompt, text = spelled(tiny_models.CHAT)
    assert text == "<s>[system]Be brief\n[user]First cue: text\n[assistant]"
    assert not prompt.system_merged


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "{{ messages[0].content }}",
        "{% for m in messages if m.role == 'user' %}{{ m.content }}{% endfor %}",
    ],
    ids=["rejects", "drops"],
)
def test_a_system_prompt_that_the_template_loses_is_merged_and_recorded(template):
    chat, prompt, text = spelled(template)
    assert text == "Be brief\n\nFirst cue: text"
    assert chat.decode(prompt, [5, 2]).system_merged


def test_a_template_that_tells_the_date_gets_the_same_one_every_day():
    assert spelled("{{ strftime_now('%Y-%m-%d') }}" + tiny_models.CHAT)[2].startswith("2026-01-01")


def test_a_model_with_no_sound_chat_template_is_refused():
    with pytest.raises(AuditError, match="no chat template"):
        spelled(None)
    with pytest.raises(AuditError, match="drops part"):
        spelled("Nothing of the request")


@pytest.mark.parametrize(
    ("special", "text"),
    [
        ("[THINK] [/THINK]", "[THINK]hmm[/THINK]Yes"),
        ("<|channel> <channel|>", "<|channel>thought\nhmm<channel|>Yes"),
        (
            "<|START_THINKING|> <|END_THINKING|> <|START_RESPONSE|> <|END_RESPONSE|>",
            "<|START_THINKING|>hmm<|END_THINKING|><|START_RESPONSE|>Yes<|END_RESPONSE|>",
        ),
        (
            "<|channel|> <|message|> <|start|> <|end|>",
            "<|channel|>analysis<|message|>hmm<|end|><|start|>assistant<|channel|>final<|message|>Yes",
        ),
    ],
)
def test_reasoning_markers_that_are_special_tokens_are_read(special, text):
    tokenizer = tiny_models.tokenizer()
    tokenizer.add_tokens(special.split(), special_tokens=True)
    chat = ChatFormat(tokenizer, [2])
    written = [*tokenizer.encode(text, add_special_tokens=False), 2]
    reply = chat.decode(chat.encode(REQUESTS[0]), written)
    assert (reply.reasoning, reply.response, reply.status) == ("hmm", "Yes", "ok")


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("<think>\n", ("hmm", "", "empty")),
        ("<thought>\n", ("hmm", "", "empty")),
        ("<|START_THINKING|>", ("hmm", "", "empty")),
        ("<|channel>thought\n<channel|>", ("", "hmm", "truncated")),
    ],
)
def test_reasoning_that_the_template_opened_is_no_reply(ending, expected):
    chat, prompt, _ = spelled(tiny_models.CHAT + ending)
    reply = chat.decode(prompt, chat.tokenizer.encode("hmm", add_special_tokens=False))
    assert (reply.reasoning, reply.response, reply.status) == expected
