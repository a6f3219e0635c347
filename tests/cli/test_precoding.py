import csv

import numpy as np
import pytest

from harness import DATA, QUICK, refusal, results, run

WEIGHTS = DATA / "precoding-random.weights.npz"
GOLDEN = DATA / "precoding-random.in.npz"
SMALL = f"precoding --aps 6 --ues 3 --channels 2 {QUICK}"
POWER_OVER_NOISE = 3.144114393090463e11


def channels():
    return np.load(GOLDEN)["G"]


@pytest.mark.parametrize("batch", [1, 3])
def test_saved_outputs_are_those_of_the_channels_in_the_file(device, batch):
    line = f"precoding --device {device} --batch {batch} --save-output out.npz {QUICK}"
    (result,) = results(line, "--input", GOLDEN, "--weights", WEIGHTS)
    assert [result["params"][name] for name in ("channels", "aps", "ues")] == [2, 24, 5]
    assert result["params"]["environment"] is None
    found, wanted = np.load("out.npz"), np.load(DATA / "precoding-random.out.npz")
    assert sorted(found) == sorted(wanted)
    for name, array in wanted.items():
        assert found[name].shape == array.shape
        assert np.linalg.norm(found[name] - array) < 1e-4 * np.linalg.norm(array)


def test_the_sinr_is_reported_beside_zero_forcing_for_trained_weights_only():
    line = f"precoding --device cpu --no-verify {QUICK}"
    (result,) = results(line, "--input", GOLDEN, "--weights", WEIGHTS)
    lowest = np.load(DATA / "precoding-random.out.npz")["sinr_db"].min(axis=1)
    assert result["metrics"]["min_sinr_db"] == pytest.approx(lowest.min(), abs=1e-2)
    assert result["metrics"]["median_min_sinr_db"] == pytest.approx(np.median(lowest), abs=1e-2)
    inverses = np.linalg.pinv(channels().astype(complex))
    forced = 10 * np.log10(POWER_OVER_NOISE / np.linalg.norm(inverses, axis=1).max() ** 2)
    assert result["metrics"]["zero_forcing_min_sinr_db"] == pytest.approx(forced, abs=1e-6)
    assert f"{forced:.2f} dB" in run(line, "--input", GOLDEN, "--weights", WEIGHTS).stdout

    (result,) = results(line, "--input", GOLDEN)
    assert result["metrics"]["weights_source"] == "random"
    assert "min_sinr_db" not in result["metrics"]
    assert "weights are random" in run(line, "--input", GOLDEN).stdout


def test_a_saved_input_gives_the_same_outputs_again():
    run(f"{SMALL} --batch 3 --seed 5 --save-input in.npz --save-output first.npz")
    assert np.load("in.npz")["G"].shape == (2, 6, 3)
    run(f"precoding --input in.npz --seed 5 --save-output second.npz {QUICK}")
    np.testing.assert_equal(dict(np.load("first.npz")), dict(np.load("second.npz")))


def test_one_channel_needs_no_first_axis():
    np.savez("in.npz", G=np.asfortranarray(channels()[0].astype(">c16")), other=np.ones(3))
    run(f"precoding --input in.npz --save-output out.npz {QUICK}")
    assert np.load("out.npz")["delta"].shape == (1, 24, 5)


def test_transfers_are_stages_around_the_three(gpu):
    for result in results(f"{SMALL} --device {gpu} --batch 1,3 --transfer pinned,pageable"):
        names = ["upload", "preprocess", "inference", "postprocess", "download"]
        assert list(result["stages"]) == names


def collinear(condition):
    """The first channel, with its last user moved towards its first."""
    g = channels()[0].astype(complex)
    apart = g[:, -1].copy()
    for _ in range(4):
        g[:, -1] = g[:, 0] * (0.6 + 0.8j) + apart
        apart *= np.linalg.cond(g) / condition
    assert np.linalg.cond(g.astype(np.complex64).astype(complex)) == pytest.approx(condition, 0.1)
    return g


def test_users_may_be_collinear_up_to_the_stated_condition_numbers(device):
    line = f"precoding --input in.npz --device {device} --impl baseline,tuned {QUICK}"
    np.savez("in.npz", G=[collinear(1e3), collinear(1e4)])
    assert all(result["verification"]["error"] < 1e-4 for result in results(line))
    np.savez("in.npz", G=collinear(1.3e6))
    assert "condition number is above 1e6" in refusal(line)


def spoil_singular(g):
    g[1, :, 2] = g[1, :, 0] * 2


def spoil_nan(g):
    g[1, 3, 2] = np.nan


def spoil_zero(g):
    g[0, 3, 2] = 0


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (spoil_singular, "channel 1 of G is singular"),
        (spoil_nan, "'G': the value at [1, 3, 2] is (nan"),
        (spoil_zero, "G[0, 3, 2] is zero"),
    ],
)
def test_an_unusable_channel_is_named(device, spoil, words):
    g = channels()
    spoil(g)
    np.savez("in.npz", G=g)
    assert words in refusal(f"precoding --input in.npz --device {device}")


def test_csv_keeps_the_path_of_the_weights():
    (row,) = csv.DictReader(
        run(f"{SMALL} --device cpu --format csv --weights", WEIGHTS).stdout.splitlines()
    )
    assert (row["weights"], row["weights_source"]) == (str(WEIGHTS), "file")


def test_more_users_than_access_points_is_refused_or_skipped():
    assert "--ues 5 is more than --aps 4" in refusal("precoding --aps 4 --ues 5")
    assert "--ues" in refusal("precoding --ues 1")
    np.savez("in.npz", G=channels().transpose(0, 2, 1))
    assert "M = 5 access points (aps) and K = 24 users" in refusal("precoding --input in.npz")
    np.savez("in.npz", G=channels()[None])
    assert "or [aps, ues]" in refusal("precoding --input in.npz")
    swept = results(f"precoding --aps 4 --ues 4,5 --device cpu {QUICK}")
    assert [result["status"] for result in swept] == ["ok", "skipped"]


@pytest.mark.parametrize("name", ["convs1.0.weight", "convs7.5.bias", "norms.2.weight", "y_std"])
def test_a_missing_or_misshapen_weight_array_is_named(name):
    weights = dict(np.load(WEIGHTS))
    np.savez("w.npz", **{key: value for key, value in weights.items() if key != name})
    assert f"w.npz has no array '{name}'" in refusal("precoding --weights w.npz")
    for changed in weights[name][:-1], weights[name][None], weights[name] * np.nan:
        np.savez("w.npz", **{**weights, name: changed})
        assert f"w.npz: array '{name}'" in refusal("precoding --weights w.npz")


def test_widths_come_from_the_weights():
    weights = {k: v for k, v in np.load(WEIGHTS).items() if k.split(".")[1:2] < ["2"] or "lin" in k}
    np.savez("w.npz", **weights)
    (result,) = results(f"{SMALL} --device cpu --weights w.npz")
    assert result["params"]["widths"] == "4-16-16"
    assert "conflicts" in refusal("precoding --weights w.npz --widths 4-8")
    assert "also the file of --weights" in refusal("precoding --weights w.npz -o w.npz")
    for widths in "4", "5-8", "4--8", "4-8x", "4-0", "4-2000":
        assert "--widths" in refusal(f"precoding --widths {widths}")


def test_a_deadline_is_judged_on_a_thousand_single_runs_by_the_host_clock(device):
    line = f"precoding --aps 2 --ues 2 --widths 4-4 --device {device} {QUICK}"
    for deadline, share, code in ("100s", 0, 0), ("0.001us", 1, 1):
        (result,) = results(f"{line} --deadline {deadline}", code=code)
        assert result["status"] == "ok"
        assert result["settings"]["clock"] == "host"
        assert (result["time_s"]["count"], result["runs_per_sample"]) == (1000, 1)
        assert result["stages"]["inference"]["p99"] > 0
        assert result["metrics"]["deadline_missed_share"] == share
    (result,) = results(line.replace(QUICK, "--max-time 1ms --deadline 100s"))
    assert result["time_s"]["count"] >= 1000
    done = run(f"{line} --deadline 0.001us", code=1)
    assert "MISSED" in done.stdout
    assert "missed the deadline" in done.stderr


def test_a_deadline_refuses_what_would_falsify_it():
    assert "--clock device" in refusal("precoding --deadline 1ms --clock device")
    assert "--profile" in refusal("precoding --deadline 1ms --profile")
    assert "--deadline" in refusal("precoding --deadline soon")
    run(
        "rigged --fault none,wrong --steps 50 --deadline 0.001us --device cpu --warmup 1 --reps 1",
        code=4,
    )
