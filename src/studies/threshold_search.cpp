#include "studies/threshold_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/search.hpp"
#include "model/identity.hpp"
#include "runner/axis.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"

namespace bench::studies {

const Parameter& numeric_parameter(const Description& workload, const std::string& name) {
  std::vector<std::string> names;
  for (const Parameter& parameter : workload.parameters) {
    if (parameter.kind != Parameter::Kind::integer && parameter.kind != Parameter::Kind::real)
      continue;
    if (flag_name(parameter.name) == flag_name(name)) return parameter;
    names.push_back(parameter.name);
  }
  throw InputError(fmt::format("{} has no numeric parameter '{}'; {}", workload.name, name,
                               suggest(name, names)));
}

ThresholdSearch::ThresholdSearch(const Workload& workload, runner::Request request,
                                 const std::string& text)
    : workload_(workload), request_(std::move(request)) {
  try {
    read_range(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--search: {}", error.what()));
  }
  top_ = runner::make_plan(workload_, request_at(high_));
  const auto applies = [&](const CaseSpec* spec) {
    return field_of(*spec, over_.members[0]) == high_;
  };
  if (std::ranges::none_of(top_.specs(), applies))
    throw InputError(fmt::format("--search: {} does not apply to these cases", over_.name));
}

void ThresholdSearch::read_range(const std::string& text) {
  const std::vector<std::string> sides = split(text, '=');
  const std::vector<std::string> ends = split(sides.back(), ':');
  if (sides.size() != 2 || ends.size() != 2)
    throw InputError(fmt::format("'{}' is not PARAM=FIRST:LAST, such as size=16:8192", text));
  const Description description = workload_.describe();
  const Parameter& parameter = numeric_parameter(description, sides[0]);
  over_ = {parameter.name, parameter.sets.empty() ? std::vector{parameter.name} : parameter.sets};
  std::erase_if(over_.members,
                [&](const std::string& name) { return request_.params.contains(name); });
  if (over_.members.empty() || request_.params.contains(over_.name))
    throw InputError(fmt::format("{} is also given a value of its own", over_.name));
  const std::vector<Value> values = runner::parse_axis(parameter, ends[0] + "," + ends[1]);
  if (values.size() != 2 || values[0] > values[1])
    throw InputError(fmt::format("the range {} must go up", sides[1]));
  low_ = values[0];
  high_ = values[1];
}

runner::Request ThresholdSearch::request_at(const Value& size) const {
  runner::Request request = request_;
  request.params[over_.name] = to_string(size);
  return request;
}

bool ThresholdSearch::run(HeadToHead& head_to_head, const Rivals& rivals) const {
  if (!head_to_head.measure_pairs(runner::make_partial_plan(workload_, request_at(low_)), rivals) ||
      !head_to_head.measure_pairs(top_, rivals))
    return false;
  std::set<std::pair<Value, Params::Entries>> asked;
  // Rows that want the same size are measured together.
  std::map<Value, std::set<Params::Entries>> wanted;
  do {
    for (const auto& size : std::exchange(wanted, {})) {
      const auto is_wanted = [&](const CaseSpec& a, const CaseSpec& b) {
        return size.second.contains(analysis::row_fields(a, b, over_));
      };
      if (!head_to_head.measure_pairs(runner::make_partial_plan(workload_, request_at(size.first)),
                                      rivals, is_wanted))
        return false;
    }
    const std::vector<Result> results = head_to_head.results();
    const auto pairs = analysis::pair_up(results, rivals);
    for (const ThresholdRow& row :
         analysis::threshold_rows(results, pairs, over_, head_to_head.by())) {
      const std::optional<Value> size = analysis::next_size(row);
      // A workload may round a size to another, so each is asked for only once, or this might never
      // end.
      if (size && asked.emplace(*size, row.fields).second) wanted[*size].insert(row.fields);
    }
  } while (!wanted.empty());
  return true;
}

}  // namespace bench::studies
