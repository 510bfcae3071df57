#include "cli/common.hpp"

namespace weft::cli {
namespace {

Status run_check(const Arguments& arguments) {
  check_save_options(arguments);
  const Assessment assessment = assess_folder(arguments.text("SOURCE"));
  save_if_asked(arguments, assessment);
  print_assessment(arguments, assessment);
  return assessment.checked.verdict.passes() ? Status::fine : Status::bad_verdict;
}

}  // namespace

Command check_command() {
  return {"check",
          "Check a routing for lost routes and credit loops, and measure its load",
          with_save_options({{"SOURCE", "", "a routing folder", Option::Count::required}}),
          {"weft check routing", "weft check routing --json"},
          run_check};
}

}  // namespace weft::cli
