import subprocess
import sys

import numpy as np
import pytest

from harness import DATA, ROOT, command, refusal, results, run, strict_json, validate

TINY = "cnn --model mobilenet --size 8 --warmup 0 --reps 1"


def mobilenet_weights():
    """A state dict of timm's mobilenetv1_100 whose logits are its last bias."""
    arrays = {"classifier.weight": np.zeros((1000, 1024)), "classifier.bias": np.arange(1000)}

    def add(convolution, norm, *shape):
        arrays[f"{convolution}.weight"] = np.full(shape, 0.01, np.float16)
        for part in "weight", "bias", "running_mean", "running_var":
            arrays[f"{norm}.{part}"] = np.ones(shape[0])
        arrays[f"{norm}.num_batches_tracked"] = np.array(0)

    add("conv_stem", "bn1", 32, 3, 3, 3)
    channels = 32
    for stage, units in enumerate([1, 2, 2, 6, 2]):
        for block in (f"blocks.{stage}.{unit}" for unit in range(units)):
            add(f"{block}.conv_dw", f"{block}.bn1", channels, 1, 3, 3)
            add(f"{block}.conv_pw", f"{block}.bn2", 64 << stage, channels, 1, 1)
            channels = 64 << stage
    return arrays


def test_the_default_is_each_model_at_its_own_size():
    planned = results("cnn --device cpu --dry-run")
    assert [(r["params"]["model"], r["params"]["width"], r["work"]["flops"]) for r in planned] == [
        ("alexnet", 227, 2 * 724_406_816),
        ("mobilenet", 224, 2 * 568_740_352),
        ("resnet50", 224, 2 * 4_089_184_256),
    ]


def test_a_file_gives_the_images_and_their_logits_are_saved(device):
    line = f"cnn --model mobilenet --device {device} --reps 1 --no-verify --save-output out.npz"
    done = run(f"{line} --format json --input", DATA / "cnn-mobilenet.in.npz")
    document = strict_json(done.stdout)
    validate(document)
    params = document["results"][0]["params"]
    assert (params["batch"], params["height"], params["width"]) == (1, 37, 33)
    assert ("cuDNN" in document["context"]["libraries"]) == (device != "cpu")
    found, wanted = np.load("out.npz")["logits"], np.load(DATA / "cnn-mobilenet.out.npz")["logits"]
    assert np.linalg.norm(found - wanted) < 1e-4 * np.linalg.norm(wanted)


def test_weights_come_from_a_state_dict_and_say_which_model_they_are():
    np.savez("w.npz", **mobilenet_weights())
    run(f"{TINY} --weights w.npz --no-verify --save-output out.npz")
    np.testing.assert_array_equal(np.load("out.npz")["logits"], [np.arange(1000)])
    reasons = [result["reason"] for result in results("cnn --weights w.npz --device cpu --dry-run")]
    assert reasons == [
        "w.npz has the weights of mobilenet, not alexnet",
        "dry run",
        "w.npz has the weights of mobilenet, not resnet50",
    ]
    assert "not resnet50" in refusal("cnn --model resnet50 --weights w.npz")


@pytest.mark.parametrize(
    "name, value, cause",
    [
        ("blocks.3.4.bn2.running_var", None, "blocks.3.4.bn2.running_var"),
        ("classifier.weight", np.zeros((10, 1024)), "needs [1000, 1024]"),
        ("blocks.3.6.conv_dw.weight", np.ones(9), "no place for its array 'blocks.3.6.conv_dw"),
        ("conv_stem.bias", np.ones(32), "no place for its array 'conv_stem.bias'"),
        ("bn1.running_var", -np.ones(32), "negative variance"),
        ("bn1.bias", np.full(32, np.nan), "bn1.bias"),
    ],
)
def test_a_bad_array_of_the_weights_is_named(name, value, cause):
    arrays = mobilenet_weights() | {name: value}
    np.savez("w.npz", **{key: array for key, array in arrays.items() if array is not None})
    assert cause in refusal(f"{TINY} --device cpu --weights w.npz")


@pytest.mark.parametrize(
    "line, cause",
    [
        ("cnn --model vgg", "resnet50"),
        ("cnn --precision int8", "bf16"),
        ("cnn --model alexnet --size 66", "66 x 66 are too small"),
        ("cnn --model resnet50 --batch 3000", "size too large"),
        ("cnn --input grey.npz", "[batch, 3, height, width]"),
        ("cnn --weights grey.npz", "no array of any model"),
    ],
)
def test_bad_usage_names_its_cause(line, cause):
    np.savez("grey.npz", images=np.zeros((1, 1, 224, 224), np.float32))
    assert cause in refusal(line)


def test_a_value_that_overflows_float16_is_named(device):
    np.savez("in.npz", images=np.full((1, 3, 8, 8), 60000, np.float32))
    line = f"cnn --model resnet50 --input in.npz --device {device} --reps 1 --format json"
    (result,) = strict_json(run(f"{line} --precision fp16", code=None).stdout)["results"]
    if device == "cpu":
        assert (result["status"], result["metrics"]["arithmetic"]) == ("ok", "fp32")
    else:
        assert result["status"] == "failed"
        assert "in the output of conv1 overflows float16" in result["reason"]


def test_mobilenet_agrees_with_timm():
    pytest.importorskip("timm")
    check = [ROOT / "scripts/check_cnn.py", "--model", "mobilenet", "--bench", *command("")]
    done = subprocess.run([sys.executable, "-B", *check], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" ok\n") == 3
