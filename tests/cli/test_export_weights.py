import argparse
import importlib.util
import os
from pathlib import Path

import numpy as np
import pytest

from harness import DATA, QUICK, ROOT, results

torch = pytest.importorskip("torch")
yaml = pytest.importorskip("yaml")

NORMALISATION = ("x_mean", "x_std", "y_mean", "y_std")
WEIGHTS = dict(np.load(DATA / "precoding-random.weights.npz"))


@pytest.fixture
def export(monkeypatch, capsys):
    """Runs the script in this process, since PyTorch takes seconds to load."""
    spec = importlib.util.spec_from_file_location("export", ROOT / "scripts/export_weights.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)

    def call(line, code=0):
        monkeypatch.setattr("sys.argv", ["export_weights.py", *line.split()])
        assert script.main() == code
        said = capsys.readouterr()
        assert (said.out + said.err).count("\n") == 1
        return said.out + said.err

    return call


def state(prefix=""):
    return {prefix + k: torch.tensor(v) for k, v in WEIGHTS.items() if k not in NORMALISATION}


def test_a_state_dict_gets_the_published_normalisation(export):
    torch.save(state(), "net.pt")
    assert "22,374 parameters" in export("net.pt -o w.npz")
    np.testing.assert_equal(dict(np.load("w.npz")), WEIGHTS)
    (result,) = results(f"precoding --aps 4 --ues 2 --device cpu --weights w.npz {QUICK}")
    assert result["metrics"]["weights_source"] == "file"


def test_a_lightning_checkpoint_takes_its_normalisation_from_yaml(export):
    torch.save({"epoch": 9, "state_dict": state("model."), "hyper_parameters": {}}, "net.ckpt")
    text = yaml.safe_dump({name: (2 * WEIGHTS[name]).tolist() for name in NORMALISATION[1:]})
    Path("n.yaml").write_text("\ufeff" + text + "x_mean: [1e-5, 2, 3, 4]\r\n", encoding="utf-8")
    export("net.ckpt --normalisation n.yaml -o w.npz")
    doubled = {name: 2 * WEIGHTS[name] for name in NORMALISATION}
    expected = WEIGHTS | doubled | {"x_mean": np.float32([1e-5, 2, 3, 4])}
    np.testing.assert_equal(dict(np.load("w.npz")), expected)


def test_a_checkpoint_may_hold_the_rest_of_the_training_state(export):
    extras = {"optimizer_states": [{"lr": 7e-4}], "hyper_parameters": argparse.Namespace(heads=1)}
    torch.save({"model_state_dict": state(), "epoch": 3}, "plain.pt")
    export("plain.pt -o w.npz")
    if torch.__version__ < "2":
        torch.save({"state_dict": state("model."), "lr": 7e-4}, "net.ckpt")
        assert "use version 2" in export("net.ckpt -o w.npz", code=2)
    elif torch.__version__ >= "2.4":
        torch.save({"state_dict": state("model."), **extras}, "net.ckpt")
        export("net.ckpt -o w.npz")
    np.testing.assert_equal(dict(np.load("w.npz")), WEIGHTS)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_no_code_in_a_checkpoint_is_run(export):
    torch.save({"state_dict": state(), "extra": MakesAFolder()}, "net.ckpt")
    assert "weights only" in export("net.ckpt -o w.npz", code=2)
    assert os.listdir() == ["net.ckpt"]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("convs6.3.bias", None, "no 'convs6.3.bias'"),
        ("norms.5.weight", None, "no 'norms.5.weight'"),
        ("lin.weight", np.ones((16, 6)), "'lin.weight' has shape (16, 6), not (6, 16)"),
        ("lin.bias", np.full(6, np.nan), "'lin.bias' has a value that is not finite"),
    ],
)
def test_a_bad_array_is_named_and_the_old_file_kept(export, name, value, words):
    broken = {k: v for k, v in state().items() if k != name}
    torch.save(broken if value is None else broken | {name: torch.tensor(value)}, "net.pt")
    Path("w.npz").write_text("old")
    assert words in export("net.pt -o w.npz", code=2)
    assert Path("w.npz").read_text() == "old"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "must map"),
        ("x_mean: [1, 2", "not plain YAML"),
        ("x_mean: [a, b, c, d]", "'x_mean' is not a list of numbers"),
        ("x_mean: [1, 2, 3]", "'x_mean' has shape (3,)"),
        ("x_mean: [1, 2, 3, 4]", "no 'x_std'"),
    ],
)
def test_a_bad_normalisation_is_refused(export, text, words):
    torch.save(state(), "net.pt")
    Path("n.yaml").write_text(text)
    assert words in export("net.pt --normalisation n.yaml -o w.npz", code=2)


def test_bad_paths_are_refused(export):
    assert "cannot read none.pt" in export("none.pt -o w.npz", code=2)
    Path("text.pt").write_text("hello")
    assert "cannot be loaded" in export("text.pt -o w.npz", code=2)
    torch.save(state(), "net.pt")
    assert "also an input" in export("net.pt -o net.pt", code=2)
    for out in "none/w.npz", ".", "net.pt/w.npz":
        assert "cannot write" in export(f"net.pt -o {out}", code=2)
