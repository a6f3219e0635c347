#include "bench/bench.hpp"
#include "runner/version.hpp"
#include "runner/worker.hpp"
#include "workloads/registry.hpp"

int main(int argc, char** argv) {
  return bench::main(argc, argv, {}, bench::runner::kLibraryBuild);
}

/// Python loads this program as a library and calls this, to become a worker. See
/// cmake/Loadable.cmake and python/bench_worker/server.py.
extern "C" int bench_serve_python(const char* (*answer)(const char*),
                                  const char* (*run)(std::int64_t),
                                  void (*note_replay)(std::int64_t)) {
  const bench::external::PythonCallbacks callbacks{answer, run, note_replay};
  return bench::runner::serve(bench::workloads::built_in(), {}, &callbacks);
}
