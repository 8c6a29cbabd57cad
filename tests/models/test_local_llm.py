import subprocess
import sys

import pytest
import torch
from huggingface_hub import constants
from transformers import AutoConfig, AutoModelForCausalLM

from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.models import hardware, local_llm, torch_decoder
from newsweave.models.adapters import adapter_tensors, with_new_adapter
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.ir import CONTEXT_TOKENS, export, store
from newsweave.models.ir.decoder import OpenVinoDecoder
from newsweave.models.llm import PromptRefused, load_llm

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SIZES = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "vocab_size": 200,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.15,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 1e4,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def asking(text):
    return [{"role": "user", "content": text}]


def saved_model(folder, kind="llama", **config):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **SIZES | config)).eval()
    for weight in model.requires_grad_(False).parameters():
        if weight.ndim == 1:
            weight += torch.randn_like(weight) / 5
    model.save_pretrained(folder)
    return model


def regret(decoder, model):
    """How far below transformers' best logit the chosen tokens lie at worst, in standard deviations."""
    prompt = torch.randint(3, 200, (70,)).tolist()
    reply = decoder.generate(prompt, 20, {199_999}, 60)
    reply += decoder.generate(prompt + reply, 10, {199_999}, 60)  # From the cached prefix.
    assert len(reply) == 30
    logits = model(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1]
    return float(((logits.max(1).values - logits[range(30), reply]) / logits.std(1)).max())


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets" / "newsweave"


@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_a_real_model_answers_alike_each_time_and_reports_a_cut(monkeypatch, as_on_a_gpu):
    monkeypatch.setattr(local_llm, "has_gpu", lambda: as_on_a_gpu)
    llm = load_llm(Settings(llm_model=SMALL))
    assert isinstance(llm._decoder, torch_decoder.TorchDecoder if as_on_a_gpu else OpenVinoDecoder)
    prompts = [asking(f"What is the capital of {country}?") for country in ("France", "Spain", "France")]
    france, spain, again = (llm.chat(each, 100) for each in prompts)
    assert ("Paris" in france.text, "Madrid" in spain.text, again.text[:30]) == (True, True, france.text[:30])
    assert not france.cut_off and "<|" not in france.text
    cut = llm.chat(prompts[0], 2)
    assert (cut.cut_off, cut.reply_tokens, cut.model) == (True, 2, SMALL)
    with pytest.raises(PromptRefused):
        llm.chat(asking("word " * CONTEXT_TOKENS), 10)
    llm._timeout = 1e-6
    late = llm.chat(asking("Tell a long story."), 100)
    assert late.cut_off and late.reply_tokens < 50


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("llama", {"rope_parameters": LLAMA_3_ROPE, "num_key_value_heads": 4}),
        ("smollm3", {"no_rope_layer_interval": 2, "tie_word_embeddings": True}),
        ("qwen2", {}),
        ("qwen3", {"head_dim": 32}),
        ("granite", {"attention_multiplier": 0.1, "residual_multiplier": 0.5, "embedding_multiplier": 3.0}),
        ("mistral", {}),
        ("phi3", {}),
    ],
)
def test_an_exported_model_chooses_the_tokens_that_transformers_would(tmp_path, assets, kind, config):
    model = saved_model(tmp_path, kind, **config)
    decoder = local_llm._fastest(Checkpoint(str(tmp_path)), kind, None, 1)
    assert isinstance(decoder, OpenVinoDecoder)
    assert regret(decoder, model) < 0.3


def test_an_adapter_is_served(tmp_path, assets):
    adapted = with_new_adapter(saved_model(tmp_path), "all-linear", "CAUSAL_LM").requires_grad_(False)
    for name, weight in adapted.named_parameters():
        if "lora_B" in name:
            weight.normal_(std=0.1)
    adapter = adapter_tensors(adapted, str(tmp_path))
    base, tuned = (
        local_llm._fastest(Checkpoint(str(tmp_path), each), "", each, 1) for each in (None, adapter)
    )
    assert regret(tuned, adapted) < 0.3 < 1 < regret(base, adapted)


@pytest.mark.parametrize(("kind", "config"), [("gemma3_text", {"sliding_window": 16}), ("mixtral", {})])
def test_a_model_that_cannot_be_exported_runs_on_transformers(
    tmp_path, assets, caplog, monkeypatch, kind, config
):
    # Rounding in bfloat16 may send a token to another expert.
    monkeypatch.setattr(torch_decoder, "fastest_dtype", lambda: torch.float32)
    model = saved_model(tmp_path, kind, **config)
    decoder = local_llm._fastest(Checkpoint(str(tmp_path)), kind, None, 1)
    assert "runs on transformers" in caplog.text
    assert regret(decoder, model) < 0.3


def test_a_conversion_is_kept_whole_or_not_at_all_and_follows_its_source(tmp_path, assets, monkeypatch):
    outcomes = [OSError("No space left on device"), *[None] * 4]

    def write(_, folder):
        (folder / "weights").touch()
        if error := outcomes.pop(0):
            raise error

    def convert():
        with store.exported(Checkpoint(str(tmp_path / "model")), "model") as folder:
            return folder

    monkeypatch.setattr(export, "export", write)
    saved_model(tmp_path / "model")
    with pytest.raises(SetupError, match="No space"):
        convert()
    assert not list(assets.glob("*/weights"))
    assert (convert(), len(outcomes)) == (convert(), 3)
    for size in (32, 48, 64):
        saved_model(tmp_path / "model", intermediate_size=size)
        convert()
    assert (outcomes, len(list(assets.glob("*/weights")))) == ([], store.MOST_KEPT)


@pytest.mark.parametrize("given", ["exported", "read-only"])
def test_a_ready_made_folder_or_a_read_only_cache_leaves_nothing_behind(tmp_path, assets, monkeypatch, given):
    model = saved_model(tmp_path)
    if given == "exported":
        export.export(Checkpoint(str(tmp_path)), tmp_path)
        (tmp_path / "model.safetensors").unlink()
    else:
        monkeypatch.setattr(store.os, "access", lambda *_: False)
    decoder = local_llm._fastest(Checkpoint(str(tmp_path)), given, None, 1)
    assert isinstance(decoder, OpenVinoDecoder) and not assets.exists()
    assert regret(decoder, model) < 0.3


def test_too_little_memory_is_said_before_anything_is_downloaded(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text("1000000000\n")
    (tmp_path / "memory.stat").write_text("anon 500000000\nfile 400000000\n")
    monkeypatch.setattr(hardware, "CGROUP", tmp_path)
    monkeypatch.setattr(local_llm, "has_gpu", lambda: False)
    for cache in (constants.HF_HUB_CACHE, str(tmp_path / "empty")):
        monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
        with pytest.raises(SetupError, match=r"needs 1\.0 GB of memory, and 0\.5 GB is free"):
            load_llm(Settings(llm_model=SMALL))
    assert not list(tmp_path.rglob("*.safetensors"))


def test_openvino_cannot_load_its_telemetry():
    code = (
        "import newsweave.models.ir.decoder, openvino.tools.ovc as ovc; print(type(ovc.telemetry).__module__)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert loaded.stdout.strip().endswith("telemetry_stub")
