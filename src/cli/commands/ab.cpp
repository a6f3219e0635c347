#include <fmt/core.h>

#include <array>

#include "analysis/paired_comparison.hpp"
#include "cli/ab_forms.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/gate.hpp"
#include "render/export/json.hpp"
#include "runner/run_context.hpp"
#include "store/result_writer.hpp"

namespace bench::cli {
namespace {

// The two sides, with the copies of the repository that they run in.
struct AbSides {
  std::array<std::optional<studies::BuiltRevision>, 2> revisions;
  std::array<std::unique_ptr<studies::Contender>, 2> contenders;
};

void prepare_revisions(const AbSubject& subject, const std::string& revision, AbSides& sides) {
  const git::Repository repository;
  const std::array<std::optional<std::string>, 2> commits{repository.commit_of(revision), {}};
  const studies::Recipe recipe = subject.recipe(repository);
  for (std::size_t side = 0; side < 2; ++side) {
    const std::optional<std::string>& commit = commits.at(side);
    const std::string name = commit ? repository.title_of(*commit) : "the working tree";
    if (!recipe.build.empty()) report_note("building " + name);
    const auto& built = sides.revisions.at(side).emplace(repository, commit, recipe);
    if (!built.borrowed().empty()) {
      report_note(fmt::format("{} lacks {}, and so uses the working tree's", name,
                              join(built.borrowed(), ", ")));
    }
    sides.contenders.at(side) = subject.contender_in(repository, built.site());
  }
}

analysis::Failures failures_for(const AbSubject& subject, const Arguments& arguments) {
  if (subject.kind() == AbSubject::Kind::command) return analysis::Failures::on_either_side;
  const bool is_two_builds = subject.kind() == AbSubject::Kind::cases && !arguments.has("git");
  return is_two_builds ? analysis::Failures::new_ones : analysis::Failures::on_the_new_side;
}

int run_ab(const AbSubject& subject, const Arguments& arguments, Paths& paths) {
  for (const char* option : {"build", "program"}) {
    if (arguments.has(option) && !arguments.has("git"))
      throw InputError(flag_name(option) + " is only for --git");
  }
  const Comparison rules = read_gate(arguments, kAbCosts);
  const render::Format& format = read_format(arguments, formats_with(&render::Format::comparison));
  const bool names_programs = !arguments.has("git") && subject.kind() != AbSubject::Kind::command;
  if (names_programs) paths.reads("OLD_BINARY", arguments.operands[0]);
  if (names_programs) paths.reads("NEW_BINARY", arguments.operands[1]);
  const std::array saved{paths.writes(arguments, "save_old"), paths.writes(arguments, "save_new")};
  const std::optional<OutputFile> out = paths.writes(arguments, "out");
  paths.check();

  AbSides sides;
  if (arguments.has("git")) {
    prepare_revisions(subject, arguments.get("git"), sides);
  } else {
    sides.contenders = {subject.contender(arguments.operands[0]),
                        subject.contender(arguments.operands[1])};
  }
  const auto& [before, after] = sides.contenders;
  const RunContext context = runner::describe_run(arguments.invocation, subject.plan());
  const std::vector<runner::Job> jobs = subject.cases_of(*before, *after);
  studies::AbTest ab_test(*before, *after, jobs);
  ProgressDisplay progress;
  progress.expect(jobs.size());
  const bool complete = ab_test.run(subject.rules(progress), rules.tolerance);
  progress.clear();

  const std::array<ResultFile, 2> files{
      ResultFile{"", complete, before->context(context), ab_test.results(0)},
      ResultFile{"", complete, after->context(context), ab_test.results(1)}};
  for (std::size_t side = 0; side < 2; ++side) {
    if (saved.at(side) && !files.at(side).results.empty())
      store::save_result_file(files.at(side), *saved.at(side));
  }
  if (!complete) return kInterrupted;
  const Comparison comparison = reviewed(analysis::compare_pairs(
      files[0].results, files[1].results, rules, failures_for(subject, arguments)));
  if (out) {
    out->write_in_pieces(
        [&](const TextSink& sink) { render::write_verdict_file(comparison, files[1], sink); });
  }
  return print_verdict(comparison, format);
}

std::vector<Operand> ab_operands(const HasOption& has) {
  if (has("git")) return {};
  if (has("command") || has("gbench")) return {{"OLD", ""}};
  return {{"OLD_BINARY", "A build of bench from before a change"},
          {"NEW_BINARY", "A build from after it"}};
}

}  // namespace

Command ab_command(const Workloads& workloads) {
  const Options options =
      Options{{"git", "REV", "Compare the working tree with this revision", "Revisions"},
              {"max_time", "TIME", "Time allowed in all [18s, or more if a verdict needs it]",
               "Judging"}} +
      gate_options() +
      Options{out_option("Also write the verdicts and the new side's results as JSON"),
              label_option(),
              {"save_old", "FILE", "Write the old side's results as JSON", "Output"},
              {"save_new", "FILE", "Write the new side's results as JSON", "Output"}};
  return with_subjects(
      {"ab", "Time an old and a new version in turn, and say which cases got slower",
       "bench ab --git main matmul --impl mine.cu", options,
       "A WORKLOAD with its parameters can take the place of SUITE. The other forms are:\n"
       "  bench ab --command OLD NEW\n"
       "  bench ab --gbench OLD NEW\n"
       "  bench ab --git REV [--build CMD] SUITE\n"
       "  bench ab --git REV [--build CMD] --command COMMAND\n"
       "  bench ab --git REV [--build CMD] --gbench PROGRAM\n"
       "Exits 1 if a case is slower or fails. This is the gate for shared machines.",
       nullptr},
      workloads, ab_operands, run_ab);
}

}  // namespace bench::cli
