// The messages between the runner and its worker. They are CBOR, which unlike JSON carries any
// path.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "json/fields.hpp"
#include "model/counter_trace.hpp"
#include "runner/job.hpp"

namespace bench::runner {

/// The phase of a case until its worker reports another.
inline constexpr const char* kFirstPhase = "preparing";

/// A case with code from a user's file begins with this phase instead, to import or compile that.
inline constexpr const char* kLoadingPhase = "loading";

struct Progress {
  std::string phase;
  std::optional<double> left_s;

  void list_fields(auto& field) {
    field("phase", phase);
    field("left_s", left_s, kSigned);
  }
};

/// What went wrong, where that matters beyond the case's own result.
enum class Fault {
  none,
  bad_input,    ///< The run cannot go on.
  bad_source,   ///< A user's file does not compile or import.
  unavailable,  ///< A library is missing.
  poisoned,     ///< The worker is unfit for another case, as after a CUDA error.
  timed_out,    ///< The runner has stopped the worker.
};

}  // namespace bench::runner

template <>
inline constexpr std::array bench::kNames<bench::runner::Fault>{
    "none", "bad_input", "bad_source", "unavailable", "poisoned", "timed_out"};

namespace bench::runner {

struct Outcome {
  Result result;
  Fault fault = Fault::none;
  LibraryVersions libraries;

  void list_fields(auto& field) {
    field("result", result);
    field("fault", fault);
    field("libraries", libraries);
  }
};

/// A worker that holds a case ready as a load starts it on this message. From then on it replies
/// with the runs that it has made.
inline constexpr const char* kStartLoad = "start";

using Reply = std::variant<Progress, Outcome, CounterTrace::Reading>;

std::string encode(const Job& job);
std::string encode(const Reply& reply);
Job decode_job(const std::string& message);
Reply decode_reply(const std::string& message);

}  // namespace bench::runner
