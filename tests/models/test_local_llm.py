import torch

from newsweave.config.settings import Settings
from newsweave.models import local_llm


def test_guessed_tokens_and_a_reused_prompt_leave_the_reply_as_it_would_be(monkeypatch):
    # Rounding in bfloat16 may tip a close choice either way.
    monkeypatch.setattr(local_llm, "fastest_dtype", lambda: torch.float32)
    llm = local_llm.LocalLlm(Settings(llm_model="HuggingFaceTB/SmolLM2-135M-Instruct"))
    for text in ("The ferry left Skarvik at noon.", "The ferry stayed in port all day."):
        messages = [{"role": "user", "content": f"Repeat this sentence: {text}"}]
        prompt = llm._tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        plain = llm._model.generate(**prompt, max_new_tokens=12, do_sample=False)[
            0, prompt["input_ids"].shape[1] :
        ]
        reply = llm.chat(messages, 12)
        assert reply.text == llm._tokenizer.decode(plain, skip_special_tokens=True)
        assert reply.prompt_tokens == prompt["input_ids"].shape[1]
    assert llm.chat(messages, 2).cut_off
