// scripts/arm-test has the dynamic linker load this into each Arm program that qemu runs. It makes
// up for two things that qemu lacks, so that the programs themselves need no change.
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

namespace {

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool is_same_file(const char* one, const char* other) {
  struct stat first {};
  struct stat second {};
  return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// The host's programs, qemu among them, cannot load this library. qemu sets the variable again.
[[gnu::constructor]] void keep_from_children() { unsetenv("LD_PRELOAD"); }

}  // namespace

// Each of qemu's CPUs has the cryptographic extension, which a Raspberry Pi 4 lacks. If the
// variable BENCH_HIDE_AES is 1, programs are told that it is absent.
extern "C" unsigned long getauxval(unsigned long type) noexcept {
  constexpr unsigned long kCryptography = HWCAP_AES | HWCAP_PMULL | HWCAP_SHA1 | HWCAP_SHA2;
  const unsigned long value = original<unsigned long(unsigned long)>("getauxval")(type);
  const char* hide = std::getenv("BENCH_HIDE_AES");
  return type == AT_HWCAP && hide != nullptr && *hide == '1' ? value & ~kCryptography : value;
}

// The host's kernel cannot start an Arm program, so a copy of this one is started through qemu.
// qemu makes /proc/self/exe read as the program's path, but the link still leads to qemu.
extern "C" int execvpe(const char* file, char* const argv[], char* const envp[]) noexcept {
  auto* const execute = original<int(const char*, char* const*, char* const*)>("execvpe");
  std::array<char, PATH_MAX> program{};
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) < 0) return -1;
  if (!is_same_file(file, program.data()) && !is_same_file(file, "/proc/self/exe"))
    return execute(file, argv, envp);

  // This runs between a fork and an exec, where memory must not be allocated.
  std::array<char*, 256> words{const_cast<char*>("qemu-aarch64"), program.data()};
  for (std::size_t i = 1; argv[i] != nullptr; ++i) {
    if (i + 2 == words.size()) {
      errno = E2BIG;
      return -1;
    }
    words[i + 1] = argv[i];
  }
  return execute(words[0], words.data(), envp);
}
