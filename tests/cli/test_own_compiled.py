"""C++ and CUDA files, and shared libraries, as implementations."""

import json
import subprocess
from pathlib import Path

import pytest
from documents import load
from own_code import SMALL_MATMUL, assert_all_pass, compiled_suffix, statuses, write

from harness import QUICK, ROOT, SMALL_DECAY, refusal, results, run, validate

ON_CPU = f"{SMALL_MATMUL} --device cpu"


@pytest.mark.parametrize("line", [SMALL_MATMUL, f"{SMALL_DECAY} {QUICK} --observe-every 0,7"])
def test_a_starter_works_from_any_path(device, line):
    path = Path("it's a $(folder); `x`, #1") / f"my kernel{compiled_suffix(device)}"
    path.parent.mkdir()
    run(f"new {line.split()[0]}", path)
    run(f"{line} --device {device} -o r.json", f"--impl=tuned,{path}")
    validate(load("r.json"))
    found = load("r.json")["results"]
    assert_all_pass(found)
    assert found[1]["impl"] == "my kernel"
    assert found[1]["timer"] == found[0]["timer"]
    assert found[1]["toolchain"]["compiler"]
    assert "-O3" in found[1]["toolchain"]["flags"]


def test_new_outlines_a_workload_that_has_no_starter_and_overwrites_nothing():
    assert "write the kernel" in run("new spikes mine.cpp").stderr
    (result,) = results("spikes --samples 2 --layout dense --device cpu --impl mine.cpp")
    assert result["reason"] == "this kernel is not written yet"
    assert "it exists already" in refusal("new matmul mine.cpp")
    assert "must end in .py, .cpp or .cu" in refusal("new matmul mine.txt")


def test_a_cpp_and_a_cu_file_of_one_name_are_one_implementation():
    run("new matmul mine.cpp")
    run("new matmul mine.cu")
    (result,) = results(f"{ON_CPU} --impl mine.cu,mine.cpp")
    assert (result["status"], result["source"]["path"]) == ("ok", "mine.cpp")
    assert "runs only on a GPU" in refusal(f"{ON_CPU} --impl mine.cu")


def test_the_cache_goes_by_the_file_its_headers_and_the_flags(device):
    name = "a $b #c/mine" + compiled_suffix(device)
    write(
        name,
        """
        #include <bench/kernel.h>
        #include "word.h"
        #pragma message("compiling")
        BENCH_KERNEL(args) { args.skip(WORD ENDING); }
        """,
    )

    def said(word, ending="."):
        write("a $b #c/word.h", f'#define WORD "{word}"')
        words = "--impl", name, "--cflags", f"-w '-DENDING=\"{ending}\"'"
        done = run(f"{SMALL_MATMUL} --device {device} --format json", *words)
        return json.loads(done.stdout)["results"][0]["reason"], "compiling" in done.stderr

    assert said("one") == ("one.", True)
    assert said("one") == ("one.", False)
    assert said("two") == ("two.", True)
    assert said("two", " !") == ("two !", True)
    assert said("one") == ("one.", False)


def test_a_further_source_in_the_flags_is_never_stale():
    body = "extern const char* word; BENCH_KERNEL(args) { args.skip(word); }"
    write("mine.cpp", "#include <bench/kernel.h>", body)
    for word in "one", "two":
        write("word.cpp", f'const char* word = "{word}";')
        assert results(f"{ON_CPU} --impl mine.cpp --cflags word.cpp")[0]["reason"] == word


def test_resume_measures_again_with_other_flags():
    run("new matmul mine.cpp")
    write("s.json", json.dumps({"cases": [{"workload": "matmul", "size": 4, "impl": "mine.cpp"}]}))
    line = f"run s.json {QUICK} --device cpu -o r.json --resume --cflags"
    run(f"{line} -O1")
    assert "1 of 1 case done" in run(f"{line} -O1").stderr
    assert "0 of 1 case done" in run(f"{line} -O2").stderr


def test_a_library_in_plain_c_works():
    compiled_suffix("cpu")
    write(
        "one.c",
        """
        #include <bench/kernel.h>
        static const char* multiply(void* state) {
          const struct bench_array* arrays = ((struct bench_arguments*)state)->arrays;
          *(float*)arrays[2].data = *(float*)arrays[0].data * *(float*)arrays[1].data;
          return 0;
        }
        static void set_up(const struct bench_arguments* arguments, struct bench_run* run) {
          run->run = multiply;
          run->state = (void*)arguments;
        }
        const struct bench_kernel* bench_get_kernel(void) {
          static const struct bench_kernel kernel = {VERSION, 0, "by hand", set_up};
          return &kernel;
        }
        """,
    )
    for version in 1, 2:
        words = ["cc", "-shared", "-fPIC", f"-DVERSION={version}", "one.c", "-o", f"v{version}.so"]
        subprocess.run([*words, "-I", ROOT / "include"], check=True)
    good, newer = results(f"matmul {QUICK} --size 1 --device cpu --impl v1.so,v2.so", code=2)
    assert (good["status"], good["toolchain"]["compiler"]) == ("ok", "by hand")
    assert "has version 2 of bench/kernel.h" in newer["reason"]


@pytest.mark.parametrize(
    ("body", "code", "reason"),
    [
        ("return nonsense;", 2, "does not compile"),
        ('args.input<float>("d"); return [] {};', 4, "no input is called 'd'; the names are: a b"),
        ('args.input<int>("a"); return [] {};', 4, "a is float32, but was asked for as another"),
        ("return [] { throw std::exception(); };", 4, "it threw an exception"),
        ("return [] { *static_cast<volatile int*>(nullptr) = 1; };", 4, "the worker"),
        ("return [] { for (volatile bool on = true; on;) {} };", 4, "timed out after 5.00 s"),
    ],
)
def test_a_fault_has_a_clear_message_and_loses_no_other_case(device, body, code, reason):
    name = "bad" + compiled_suffix(device)
    write(name, f"#include <bench/kernel.h>\nBENCH_KERNEL(args) {{ {body} }}")
    line = f"{SMALL_MATMUL} --device {device} --impl {name},tuned --timeout 5s --format json"
    done = run(line, code=code)
    bad, good = json.loads(done.stdout)["results"]
    assert reason in bad["reason"]
    assert good["status"] == "ok"
    assert code != 2 or "nonsense" in done.stderr


def test_an_illegal_address_or_a_bad_launch_loses_no_other_case(gpu):
    write(
        "bad" + compiled_suffix(gpu),
        """
        #include <bench/kernel.h>
        __global__ void store(float* place) { *place = 1; }
        BENCH_KERNEL(args) {
          const int threads = args.integer("m") == 1 ? 1 : 4096;
          return [=] { store<<<1, threads, 0, args.stream()>>>(nullptr); };
        }
        """,
    )
    found = results(f"matmul {QUICK} --size 1,2 --device {gpu} --impl bad.cu,tuned", code=4)
    assert [each["status"] for each in found] == ["failed", "ok", "failed", "ok"]
    assert "illegal memory access" in found[0]["reason"]
    assert "bad.cu: invalid" in found[2]["reason"]


def test_a_missing_compiler_or_macro_loses_no_other_case():
    write("empty.cpp", "")
    found = results(f"{ON_CPU} --impl empty.cpp,tuned", env={"CXX": "no-such-c++"}, code=3)
    assert "needs the compiler no-such-c++" in found[0]["reason"]
    assert statuses(found) == {"empty": "failed", "tuned": "ok"}
    found = results(f"{ON_CPU} --impl empty.cpp,tuned", code=2)
    assert "has no BENCH_KERNEL" in found[0]["reason"]
