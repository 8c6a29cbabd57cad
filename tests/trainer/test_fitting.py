import pytest
import torch

from newsweave.trainer import fitting
from newsweave.trainer.fitting import Stage, fit, in_batches


def run(folder, batches, stop_at=None):
    torch.manual_seed(0)
    model, seen = torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout(0.5)), []

    def loss(model, batch):
        if batch == stop_at:
            raise KeyboardInterrupt
        seen.append(batch)
        return (model(torch.tensor([float(batch)])) - 1).square().mean()

    fit(model, batches, loss, Stage("test", 0.1, folder))
    return model[0].weight, seen


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
    unbroken, _ = run(tmp_path / "unbroken", [1, 2, 3, 4, 5])
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, [1, 2, 3, 4, 5], stop_at=4)
    resumed, seen = run(tmp_path, [1, 2, 3, 4, 5])
    assert seen == [4, 5]
    assert torch.equal(resumed, unbroken)


def test_other_data_starts_afresh(tmp_path):
    run(tmp_path, [1, 2, 3])
    assert run(tmp_path, [1, 2, 4])[1] == [1, 2, 4]


def test_each_epoch_has_every_example_once():
    batches = in_batches(range(103), 4, 2, lambda number: number % 7)
    assert sorted(each for batch in batches for each in batch) == sorted([*range(103)] * 2)
