"""The faults and controls of docs/checking.md, written in Python, C++ and CUDA."""

import numpy as np
import pytest
from own_code import assert_all_pass, compiled_suffix, need, write

from harness import QUICK, results, run

pytestmark = pytest.mark.usefixtures("python")

# The first row is far smaller than the others.
WORKLOAD = """
    import numpy as np

    def inputs(fault="none", rows=64, cols=256):
        x = 1 + np.random.rand(rows, cols).astype("float32")
        x[0] *= 1e-8
        return {"x": x}

    def reference(x):
        return 2 * x
"""

REASONS = {
    "element": "out[63, 255]",
    "small-row": "out[0, 0]",
    "one-in-50": "in a later run",
    "first-runs": "never written",
    "only-if-poisoned": "new values",
    "once": "",
    "writes-input": "to x, which it may only read",
    "overruns": "past the end of out",
    "low-precision": "has error",
}

IN_PYTHON = """
    calls = 0

    def bench_faulty(x, out, fault):
        global calls
        calls = 0
        beyond = past_the_end(out)

        def run():
            global calls
            calls += 1
            if fault == "first-runs" and calls > 4 or fault == "once" and calls > 1:
                return
            out[:] = where(out == out, out, 2 * x) if fault == "only-if-poisoned" else 2 * x
            if fault == "element":
                out[-1, -1] *= 1.001
            if fault == "small-row":
                out[0] = 0
            if fault == "one-in-50" and calls % 50 == 0:
                out[1] = 0
            if fault == "writes-input":
                x[5, 5:6] += 1
            if fault == "overruns":
                beyond[:] = 0
            if fault == "low-precision":
                out[1:] = (out[1:] + 8192) - 8192

        return run
"""

WITH_NUMPY = """
    import ctypes
    from numpy import ctypeslib, where

    def past_the_end(array):
        end = array.ctypes.data + array.nbytes
        return ctypeslib.as_array((ctypes.c_float * 1).from_address(end))
"""

WITH_TORCH = """
    from types import SimpleNamespace
    from torch import as_tensor, where

    def past_the_end(array):
        end = array.data_ptr() + array.nbytes
        interface = {"shape": (1,), "typestr": "<f4", "data": (end, False), "version": 2}
        return as_tensor(SimpleNamespace(__cuda_array_interface__=interface), device="cuda")
"""

# One block does all the work, and a counter in the device's memory numbers the runs.
COMPILED = """
    #include <bench/kernel.h>
    #ifdef __CUDACC__
    #define FOR_EACH(i, count) for (int i = threadIdx.x; i < count; i += blockDim.x)
    #define RUN(...) twice<<<1, 256, 0, args.stream()>>>(__VA_ARGS__)
    #else
    #define FOR_EACH(i, count) for (int i = 0; i < count; ++i)
    #define RUN(...) twice(__VA_ARGS__)
    #define __global__
    #define __device__
    #define __syncthreads()
    #endif

    __device__ int calls[16];

    __global__ void twice(float* x, float* out, int count, int fault) {
      FOR_EACH(i, 1) ++calls[fault];
      __syncthreads();
      const int call = calls[fault];
      if ((fault == 3 && call > 4) || (fault == 5 && call > 1)) return;
      FOR_EACH(i, count) {
        float value = 2 * x[i];
        if (fault == 0 && i == count - 1) value *= 1.001f;
        if ((fault == 1 && i < 256) || (fault == 2 && call % 50 == 0 && i == 999)) value = 0;
        if (fault == 4 && out[i] == out[i]) continue;
        if (fault == 6 && i == 999) x[i] += 1;
        if (fault == 7 && i == 0) out[count] = 0;
        if (fault == 8 && i >= 256) value = (value + 8192) - 8192;
        out[i] = value;
      }
    }

    BENCH_KERNEL(args) {
      const char* names[] = {NAMES, "none"};
      int fault = 0;
      while (args.text("fault") != names[fault]) ++fault;
      float* x = const_cast<float*>(args.input<float>("x"));
      float* out = args.output<float>("out");
      return [=, count = args.size("x")] { RUN(x, out, count, fault); };
    }
""".replace("NAMES", ", ".join(f'"{name}"' for name in REASONS))


@pytest.mark.parametrize("language", ["python", "compiled"])
def test_each_fault_fails_and_the_same_code_without_one_passes(device, language):
    write("w.py", WORKLOAD)
    if language == "compiled":
        file = write("faulty" + compiled_suffix(device), COMPILED)
    else:
        need(*[] if device == "cpu" else ["torch"])
        file = write("faulty.py", WITH_NUMPY if device == "cpu" else WITH_TORCH, IN_PYTHON)
    line = f"w.py --device {device} --impl {file} --fault {','.join(REASONS)},none"
    *faulty, right = results(line, code=4)
    for result, reason in zip(faulty, REASONS.values(), strict=True):
        assert (result["status"], result["time_s"]) == ("failed", None), result["params"]
        assert reason in result["reason"]
    assert_all_pass([right])


def test_faults_in_arrays_that_are_returned(device):
    need(*[] if device == "cpu" else ["torch"])
    write("w.py", WORKLOAD)
    write(
        "faulty.py",
        "" if device == "cpu" else "import torch",
        """
        import itertools

        counter, kept = itertools.count(1), {}

        def bench_one_in_50(x):
            return (2 if next(counter) % 50 else 3) * x

        def bench_cached(x):
            if not kept:
                kept["out"] = 2 * x
            return kept["out"] + 0

        def bench_rests(x):
            out, calls = 2 * x, itertools.count(1)

            def run():
                if next(calls) % 50:
                    out[:] = 2 * x
                return out

            return run
        """,
    )
    sometimes, cached, rests = results(f"w.py --device {device} --impl faulty.py", code=4)
    assert "in a later run" in sometimes["reason"]
    assert "new values" in cached["reason"]
    assert "never written" in rests["reason"]


def test_work_left_to_a_background_thread_fails():
    write(
        "w.py",
        WORKLOAD,
        """
        import threading

        def bench_later(x, out):
            threading.Timer(2, np.add, (x, x, out)).start()
        """,
    )
    (result,) = results("w.py --device cpu", code=4)
    assert result["time_s"] is None


STREAMS = """
    #include <bench/kernel.h>

    __global__ void twice(const float* x, float* out, int count) {
      for (const long long start = clock64(); clock64() < start + 400000;) {}
      for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = 2 * x[i];
    }

    BENCH_KERNEL(args) {
      cudaStream_t other = nullptr;
      cudaEvent_t event = nullptr;
      if (args.text("fault") != "default") cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
      cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
      const auto follow = [=](cudaStream_t first, cudaStream_t second) {
        if (args.text("fault") != "joined") return;
        cudaEventRecord(event, first);
        cudaStreamWaitEvent(second, event);
      };
      return [=, x = args.input<float>("x"), out = args.output<float>("out")] {
        follow(args.stream(), other);
        twice<<<1, 256, 0, other>>>(x, out, args.size("x"));
        follow(other, args.stream());
      };
    }
"""

STREAMS_IN_PYTHON = """
    import torch

    side = torch.cuda.Stream()

    def bench_streams(x, fault):
        own = torch.cuda.current_stream()
        other = torch.cuda.default_stream() if fault == "default" else side
        if fault == "joined":
            other.wait_stream(own)
        with torch.cuda.stream(other):
            torch.cuda._sleep(400000)
            out = 2 * x
        if fault == "joined":
            own.wait_stream(other)
        return out
"""


@pytest.mark.parametrize("name", ["streams.cu", "streams.py"])
def test_work_on_another_stream_gets_its_true_time(gpu, name):
    need("torch") if name.endswith(".py") else compiled_suffix(gpu)
    write("w.py", WORKLOAD)
    write(name, STREAMS_IN_PYTHON if name.endswith(".py") else STREAMS)
    found = results(f"w.py {QUICK} --device {gpu} --impl {name} --fault joined,default,other")
    assert_all_pass(found)
    assert [each["timer"] for each in found] == ["graph", "stream", "stream"]
    # The kernel waits for 400,000 cycles, and no GPU's clock is above 4 GHz.
    assert all(each["time_s"]["median"] > 1e-4 for each in found)


def test_a_sum_whose_last_bits_vary_and_right_infinities_pass(device):
    need("torch")
    write(
        "w.py",
        """
        import torch

        def inputs():
            return {"x": torch.rand(64, 256), "bins": torch.randint(32, (64 * 256,))}

        def reference(x, bins, shuffles=False):
            order = torch.randperm(len(bins)) if shuffles else ...
            sums = x.new_zeros(32).index_add_(0, bins[order], x.flatten()[order])
            hidden = torch.ones_like(x).triu(1) > 0
            return {"sums": sums, "logs": x.masked_fill(hidden, -torch.inf).log_softmax(1)}

        def bench_any_order(x, bins):
            return reference(x, bins, shuffles=not x.is_cuda)
        """,
    )
    assert_all_pass(results(f"w.py --device {device} --max-time 0.5"))


@pytest.mark.parametrize("language", ["python", "compiled"])
def test_rounding_that_given_inputs_force_is_no_fault(device, language):
    need(*[] if device == "cpu" else ["torch"])
    name = "mine" + (".py" if language == "python" else compiled_suffix(device))
    run("new matmul", name)
    noise = np.random.default_rng(0).normal(size=(250, 16))
    for a, b in [
        (np.full((16, 2048), 0.7), np.ones((2048, 16))),
        (np.eye(250) - 1 / 250, 300 + noise),
        (np.linalg.qr(noise, "complete")[0][:, 16:].T, noise),
    ]:
        np.savez("in.npz", a=a.astype("float32"), b=b.astype("float32"))
        assert_all_pass(results(f"matmul {QUICK} --device {device} --input in.npz --impl {name}"))
