from inspect import signature

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

from newsweave.config.settings import Settings
from newsweave.models import local_llm, torch_decoder
from newsweave.models.adapters import adapter_tensors, with_new_adapter
from newsweave.models.download import model_folder
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.llama import ROOM_STEP, LlamaDecoder

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_guessed_tokens_and_a_reused_prompt_leave_the_reply_as_it_would_be(monkeypatch, as_on_a_gpu):
    monkeypatch.setattr(local_llm, "has_gpu", lambda: as_on_a_gpu)
    # Rounding in bfloat16 may tip a close choice either way.
    monkeypatch.setattr(torch_decoder, "fastest_dtype", lambda: torch.float32)
    llm = local_llm.LocalLlm(Settings(llm_model=SMALL))
    texts = ("The ferry left Skarvik at noon.", "The ferry stayed in port all day.")
    prompts = [[{"role": "user", "content": f"Repeat this sentence: {text}"}] for text in texts]
    replies = [llm.chat(each, 12) for each in prompts]
    assert all("ferry" in each.text and each.prompt_tokens > 30 for each in replies)
    assert llm.chat(prompts[0], 2).cut_off
    monkeypatch.setattr(local_llm, "continuation", lambda _: [])
    llm._readings.clear()
    assert [llm.chat(each, 12) for each in reversed(prompts)] == replies[::-1]


@pytest.mark.parametrize("is_tied", [False, True])
def test_the_graph_with_an_adapter_agrees_with_peft(tmp_path, is_tied):
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "vocab_size": 200}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    torch.manual_seed(0)
    model = LlamaForCausalLM(
        LlamaConfig(**sizes, **heads, tie_word_embeddings=is_tied, initializer_range=0.1)
    )
    model.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(model_folder(SMALL, "llm_model")).save_pretrained(tmp_path)
    adapted = with_new_adapter(model, "all-linear", "CAUSAL_LM").requires_grad_(False)
    for name, weight in adapted.named_parameters():
        if "lora_B" in name:
            weight.normal_(std=0.1)
    checkpoint = Checkpoint(str(tmp_path), adapter_tensors(adapted, str(tmp_path)))
    assert LlamaDecoder.fits(checkpoint)
    decoder, tokens = LlamaDecoder(checkpoint), torch.randint(200, (ROOM_STEP + 40,)).tolist()
    past = decoder.new_past()
    decoder.logits(past, 0, [*tokens[:10], 1, 2, 3], 1)
    ours = decoder.logits(past, 10, tokens[10:], 20)
    theirs = adapted(torch.tensor([tokens])).logits[0, -20:].numpy()
    assert np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs)


class TakesCache(LlamaForCausalLM):
    def forward(self, input_ids, cache=None, **others):
        return with_past(self, input_ids, cache, others)


class TakesPastKeyValues(LlamaForCausalLM):
    def forward(self, input_ids, past_key_values=None, **others):
        return with_past(self, input_ids, past_key_values, others)


def with_past(model, tokens, past, others):
    """Ignores a past that comes under the wrong name, as transformers does."""
    [name] = {"cache", "past_key_values"} & signature(LlamaForCausalLM.forward).parameters.keys()
    return LlamaForCausalLM.forward(model, tokens, **others | {name: past})


@pytest.mark.parametrize("release", [TakesCache, TakesPastKeyValues])
def test_the_torch_decoder_remembers_its_past_under_either_name(monkeypatch, release):
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "vocab_size": 20}
    model = release(LlamaConfig(**sizes, num_attention_heads=2, initializer_range=0.5)).eval()
    monkeypatch.setattr(torch_decoder.AutoModelForCausalLM, "from_pretrained", lambda *_, **__: model)
    decoder, tokens = torch_decoder.TorchDecoder("any"), list(range(10))
    past = decoder.new_past()
    decoder.logits(past, 0, [*tokens[:6], 19, 18], 1)
    whole = decoder.logits(decoder.new_past(), 0, tokens, 2)
    assert np.allclose(decoder.logits(past, 6, tokens[6:], 2), whole, atol=1e-3)
