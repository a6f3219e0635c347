#include "cli/errors.hpp"

#include <unistd.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <new>

#include "bench/errors.hpp"
#include "cli/console.hpp"
#include "model/exit_code.hpp"
#include "process/child_process.hpp"

namespace bench::cli {
namespace {

std::atomic<bool> allocation_failed = false;
std::atomic<int> out_of_memory_code = kCaseFailed;
std::terminate_handler earlier_terminate = nullptr;

// This allocates nothing.
int report_out_of_memory() {
  write_error_stream(
      "bench: error: out of memory; raise the memory limit, or use fewer or smaller files\n");
  return out_of_memory_code;
}

// Some destructors allocate, such as that of a JSON value. If one fails while `std::bad_alloc` is
// already unwinding the stack, nothing can catch that, and the program would abort.
void handle_lack_of_memory() {
  std::set_new_handler([] {
    allocation_failed = true;
    throw std::bad_alloc();
  });
  earlier_terminate = std::set_terminate([] {
    static std::mutex one_thread_reports;
    one_thread_reports.lock();
    if (allocation_failed) _exit(report_out_of_memory());
    earlier_terminate();
  });
}

int code_for(const std::exception& error, bool wrapping) {
  // These are the codes that shells give for a command that cannot be run.
  if (const auto* start = dynamic_cast<const process::StartError*>(&error);
      start != nullptr && wrapping)
    return start->not_found() ? 127 : 126;
  if (wrapping) return kWrapperFailed;
  if (dynamic_cast<const InputError*>(&error) != nullptr) return kBadInput;
  return dynamic_cast<const UnavailableError*>(&error) != nullptr ? kUnavailable : kCaseFailed;
}

}  // namespace

int with_errors_reported(const std::function<int()>& run, bool wraps_a_command) {
  if (earlier_terminate == nullptr) handle_lack_of_memory();
  out_of_memory_code = wraps_a_command ? kWrapperFailed : kCaseFailed;
  try {
    return run();
  } catch (const std::bad_alloc&) {
    return report_out_of_memory();
  } catch (const std::exception& error) {
    report_error(error.what());
    return code_for(error, wraps_a_command);
  } catch (...) {
    report_error("a workload threw something that is not a std::exception");
    return wraps_a_command ? kWrapperFailed : kCaseFailed;
  }
}

}  // namespace bench::cli
