#include "runner/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/case_filter.hpp"
#include "model/identity.hpp"
#include "text/hash.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

std::pair<std::int64_t, std::int64_t> parse_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  try {
    if (parts.size() != 2) throw InputError("it is not I/N");
    const std::int64_t count = parse_integer(parts[1], 1, kMostShards);
    return {parse_integer(parts[0], 1, count), count};
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("--shard {}: {}, as in 1/4 for the first of four", text, error.what()));
  }
}

}  // namespace

void filter(Plan& plan, const std::string& text) {
  const std::string example = full_name(plan.jobs.front().planned.spec);
  std::erase_if(plan.jobs, [&](const Job& job) { return !matches_filter(job.planned.spec, text); });
  if (plan.jobs.empty())
    throw InputError(
        fmt::format("--filter '{}' matches no case; the first is '{}'", text, example));
}

void take_shard(Plan& plan, const std::string& suite, const std::string& text) {
  const std::pair<std::int64_t, std::int64_t> shard = parse_shard(text);
  std::string all_tasks;
  std::set<std::string> tasks;
  std::map<std::string, std::int64_t> turns;
  for (const Job& job : plan.jobs) {
    turns.try_emplace(problem_key(job.planned.spec), turns.size());
    if (const auto [task, is_new] = tasks.insert(task_key(job.planned.spec)); is_new)
      all_tasks += *task + "\n";
  }
  std::erase_if(plan.jobs, [&](const Job& job) {
    return turns.at(problem_key(job.planned.spec)) % shard.second != shard.first - 1;
  });
  plan.suite = {suite, hash_digits(all_tasks), {shard.first}, shard.second};
}

}  // namespace bench::runner
