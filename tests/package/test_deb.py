import re
import sys

from tools import BUILD, ROOT, results, run


def test_the_program_runs_a_suite_by_name_and_from_its_file(prefix):
    assert {each["status"] for each in results(prefix / "bin/bench", "run", "smoke")} == {"ok"}
    suite = prefix / "share/bench/suites/smoke.json"
    assert results(prefix / "bin/bench", "run", suite, "--filter", "decay")


def test_the_program_runs_python_and_cpp_files(prefix):
    for name in "mine.py", "mine.cpp":
        run(prefix / "bin/bench", "new", "matmul", name)
    words = "matmul", "--size", "8", "--device", "cpu", "--impl", "mine.py,mine.cpp"
    found = results(prefix / "bin/bench", *words, "--python", sys.executable)
    assert [each["status"] for each in found] == ["ok", "ok"]


def test_the_suites_schema_headers_and_manual_are_there(prefix):
    for pattern, folder in [
        ("configs/*.json", "share/bench/suites"),
        ("docs/*.schema.json", "share/bench"),
        ("scripts/*.py", "share/bench/scripts"),
        ("peers/*.*", "share/bench/peers"),
        ("include/bench/*", "include/bench"),
        ("docs/*.md", "share/doc/bench/docs"),
    ]:
        files = list(ROOT.glob(pattern))
        assert files
        for file in files:
            assert (prefix / folder / file.name).read_bytes() == file.read_bytes()


def test_depends_names_the_package_of_every_library_and_apt_accepts_it(deb, prefix):
    depends = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", deb, "Depends"))
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", prefix / "bin/bench"))
    assert any(name.startswith("libdnnl") for name in needed)
    provided = run("dpkg-query", "--listfiles", *depends)
    assert [name for name in needed if f"/{name}\n" not in provided] == []
    run("apt-get", "install", "--simulate", deb)


def test_the_cmake_package_names_no_folder_of_the_build(prefix):
    files = list(prefix.glob("lib*/**/cmake/bench/*"))
    assert files
    for file in files:
        assert str(ROOT) + "/" not in file.read_text()
        assert str(BUILD) not in file.read_text()
