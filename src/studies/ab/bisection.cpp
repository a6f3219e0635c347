#include "studies/ab/bisection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/change.hpp"
#include "analysis/compare.hpp"
#include "model/identity.hpp"
#include "process/interrupt.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::studies {
namespace {

// One wrong step would spoil the search, so a step ends early only if chance is this unlikely.
constexpr double kStepErrorRate = 0.002;
constexpr int kMostUnclearCommits = 3;
constexpr std::size_t kMostSuspectsNamed = 8;

// The sign test of whether the new side costs more or less than `ratio` times the old one.
bool is_clearly_on_one_side(AbTest::Costs costs, double ratio) {
  for (double& cost : costs[0]) cost *= ratio;
  return analysis::paired_change(costs[0], costs[1]).p_value <= kStepErrorRate;
}

std::string change_text(const Change& change) {
  const auto& ci95 = change.ci95;
  return fmt::format(
      "{} ({}{})", format_change(change.ratio),
      ci95 ? format_change(ci95->low) + " to " + format_change(ci95->high) + ", " : "",
      format_count(change.rounds, "pair"));
}

// Why the two sides cannot be compared, for a test of one case; empty if they can.
std::string obstacle_in(const AbTest& test, std::size_t place) {
  const std::array results{test.results(0).at(place), test.results(1).at(place)};
  if (!results[1].timings) return "it fails: " + results[1].reason;
  if (!results[0].timings) return "the earlier commit fails: " + results[0].reason;
  return how_the_problem_changed(results[0], results[1]).value_or("");
}

}  // namespace

Bisection::Built::Built(const Bisection& search, const std::string& commit)
    : revision(search.repository_, commit, search.setup_.recipe),
      contender(search.setup_.contender_at(revision.site())) {}

std::optional<std::string> Bisection::run(const std::string& good, const std::string& bad) {
  if (good == bad) throw InputError("GOOD and BAD are the same commit");
  repository_.require_ancestor(good, bad);
  setup_.say("comparing " + repository_.title_of(bad) + " with " + repository_.title_of(good));
  const Built base(*this, good);
  // A commit that lacks a file which GOOD has is broken, and today's version would only hide that.
  setup_.recipe.lent = base.revision.borrowed();
  if (!setup_.recipe.lent.empty())
    setup_.say("commits that lack " + join(setup_.recipe.lent, ", ") + " use the working tree's");
  if (!choose_case(base, Built(*this, bad))) return std::nullopt;
  const std::optional<std::string> found = narrow(base, good, bad);
  return found && confirm(*found) ? found : std::nullopt;
}

bool Bisection::choose_case(const Built& good, const Built& bad) {
  const std::vector<runner::Job> jobs = setup_.cases_of(*good.contender, *bad.contender);
  AbTest test(*good.contender, *bad.contender, jobs);
  if (!test.run(setup_.rules, setup_.tolerance)) return false;
  const Comparison comparison =
      analysis::compare(test.results(0), test.results(1),
                        {.by = setup_.rules.by, .tolerance = setup_.tolerance, .paired = true});
  const auto rank = [](const ComparedCase& item) {
    return std::pair(item.verdict == Verdict::slower, item.change ? item.change->ratio : 0);
  };
  const auto worst = std::ranges::max_element(comparison.cases, {}, rank);
  if (worst == comparison.cases.end() || !worst->change)
    throw InputError("BAD cannot be compared with GOOD, since " + obstacle_in(test, 0));

  const std::string name = full_name(worst->spec);
  if (worst->verdict != Verdict::slower) {
    setup_.say(fmt::format(
        "cannot tell: BAD is not clearly slower than GOOD by more than {}; the most is {} for {}{}",
        format_percent(setup_.tolerance), change_text(*worst->change), name,
        worst->verdict == Verdict::inconclusive ? "; raise --max-time" : ""));
    return false;
  }
  job_ =
      *std::ranges::find(jobs, name, [](const auto& job) { return full_name(job.planned.spec); });
  whole_ratio_ = worst->change->ratio;
  slow_ratio_ = std::min(1 + setup_.tolerance, std::sqrt(whole_ratio_));
  setup_.say(fmt::format("BAD is slower: {} for {}", change_text(*worst->change), name));
  if (const std::size_t slower = comparison.count(Verdict::slower); slower > 1)
    setup_.say(
        fmt::format("that is the worst of {} slower cases; --filter chooses another", slower));
  return true;
}

Bisection::Finding Bisection::try_commit(const Built& base, const std::string& commit,
                                         double slow_ratio) {
  const auto report = [&](Finding finding, const std::string& detail) {
    constexpr std::array kWords{"is good", "is slow", "is unclear", "is skipped"};
    if (process::interrupted()) return Finding::broken;
    setup_.say(fmt::format("{} {}: {}", repository_.title_of(commit),
                           kWords.at(static_cast<std::size_t>(finding)), detail));
    return finding;
  };
  std::optional<Built> built;
  try {
    built.emplace(*this, commit);
  } catch (const BuildError&) {
    return report(Finding::broken, "it does not build");
  } catch (const InputError& error) {
    return report(Finding::broken, error.what());
  }
  AbTest test(*base.contender, *built->contender, {job_});
  const bool complete = test.run(setup_.rules, [&](const AbTest::Costs& costs) {
    return is_clearly_on_one_side(costs, slow_ratio) ? AbTest::Evidence::conclusive
                                                     : AbTest::Evidence::undecided;
  });
  if (!complete) return Finding::broken;
  if (const std::string obstacle = obstacle_in(test, 0); !obstacle.empty())
    return report(Finding::broken, obstacle);

  // If time ran out first, it is enough for a good commit to be nearer to GOOD than to BAD.
  const Change change = analysis::paired_change(test.costs(0)[0], test.costs(0)[1]);
  Finding finding = Finding::unclear;
  if (change.ci95 && change.ci95->high < std::sqrt(whole_ratio_)) finding = Finding::good;
  if (change.ci95 && change.ci95->low > slow_ratio) finding = Finding::slow;
  return report(finding, change_text(change));
}

std::optional<std::string> Bisection::narrow(const Built& base, const std::string& good,
                                             std::string bad) {
  std::vector<std::string> goods{good};
  std::set<std::string> skipped;
  for (int unclear = 0; !process::interrupted();) {
    std::vector<std::string> suspects = repository_.suspects(bad, goods);
    if (suspects.size() == 1) return bad;
    const auto next = std::ranges::find_if(suspects, [&](const std::string& commit) {
      return commit != bad && !skipped.contains(commit);
    });
    if (next == suspects.end() || unclear == kMostUnclearCommits) {
      const std::size_t count = suspects.size();
      suspects.resize(std::min(count, kMostSuspectsNamed));
      for (std::string& commit : suspects) commit = repository_.title_of(commit);
      setup_.say(fmt::format("cannot tell which of {} commits is the first slow one{}: {}{}", count,
                             unclear > 0 ? ", for the noise; raise --max-time" : "",
                             join(suspects, ", "), count > suspects.size() ? ", and more" : ""));
      break;
    }
    const Finding finding = try_commit(base, *next, slow_ratio_);
    if (finding == Finding::good) goods.push_back(*next);
    if (finding == Finding::slow) bad = *next;
    if (finding == Finding::unclear) ++unclear;
    if (finding == Finding::unclear || finding == Finding::broken) skipped.insert(*next);
  }
  return std::nullopt;
}

// A cost that creeps up over many commits passes the limit at one of them, which is not to blame.
bool Bisection::confirm(const std::string& commit) {
  setup_.say("checking " + repository_.title_of(commit) + " against its parent");
  const Built parent(*this, repository_.commit_of(commit + "^"));
  if (try_commit(parent, commit, std::sqrt(slow_ratio_)) == Finding::slow) return true;
  if (!process::interrupted()) {
    setup_.say(fmt::format(
        "cannot tell: the search ended at {}, which is not clearly slower than its parent; the "
        "slowdown may be spread over several commits",
        repository_.title_of(commit)));
  }
  return false;
}

}  // namespace bench::studies
