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
