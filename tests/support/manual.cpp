#include "support/manual.hpp"

#include <gmock/gmock.h>

#include <optional>
#include <sstream>

namespace weft::test {

unsigned follow_page(const std::filesystem::path& page, const std::string& prompt,
                     const std::function<Outcome(const std::string&)>& run,
                     const std::function<void(const std::string&)>& configure) {
  unsigned commands = 0;
  std::istringstream lines(read_file(page));
  std::optional<std::string> printed;
  std::string block;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      printed.reset();
      block = line.substr(3);
    } else if (line.starts_with(prompt)) {
      const Outcome outcome = run(line.substr(prompt.size()));
      EXPECT_EQ(outcome.status, line.ends_with("# exits with 1") ? 1 : 0) << page << ": " << line << '\n'
                                                                          << outcome.out << outcome.err;
      printed = outcome.err + outcome.out;
      ++commands;
    } else if (printed) {
      EXPECT_THAT(*printed, testing::HasSubstr(line.substr(0, line.size() - (line.ends_with("...") ? 3 : 0)))) << page;
    } else if (block == "conf" && configure) {
      configure(line);
    }
  }
  return commands;
}

}  // namespace weft::test
