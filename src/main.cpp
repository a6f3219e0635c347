#include "bench/bench.hpp"
#include "runner/version.hpp"

int main(int argc, char** argv) {
  return bench::main(argc, argv, {}, bench::runner::kLibraryBuild);
}
