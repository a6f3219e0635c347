#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/health.hpp"
#include "model/heat.hpp"
#include "model/result.hpp"

namespace bench {

/// Everything that a run saves or prints, or that is read back from its file.
struct ResultFile {
  std::string path{};     ///< Empty unless it was read from a file.
  bool complete = false;  ///< Every planned case has a result.
  RunContext context{};
  std::vector<Result> results{};
  std::optional<std::vector<HeatRun>> heat{};  ///< Only from `bench thermal`.
  std::optional<Health> health{};              ///< Only from `bench health`.

  /// The results and the heating runs exactly as they were saved, with any keys that this version
  /// does not know. If they are here, they are written in place of the typed ones.
  struct Originals {
    std::vector<JsonText> results;
    std::vector<JsonText> heat;
  };
  std::optional<Originals> originals{};

  /// Where one of the results was measured.
  [[nodiscard]] const RunContext& context_of(const Result& result) const {
    return result.origin ? *result.origin : context;
  }
};

}  // namespace bench
