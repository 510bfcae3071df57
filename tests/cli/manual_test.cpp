#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "rig/process.hpp"

namespace weft::test {
namespace {

// Each page's `$ ` lines run in order, in a folder of their own that holds the examples. What a block shows after
// such a line is part of what it prints.
TEST(Manual, ItsCommandsWork) {
  unsigned commands = 0;
  for (const auto& page : std::filesystem::recursive_directory_iterator(WEFT_SOURCE_DIR "/docs")) {
    if (page.path().extension() != ".md") continue;
    const Sandbox sandbox;
    std::filesystem::create_directory_symlink(WEFT_SOURCE_DIR "/examples", sandbox / "examples");
    std::istringstream lines(read_file(page.path()));
    std::optional<std::string> printed;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("```")) printed.reset();
      if (!line.starts_with("$ ")) {
        EXPECT_TRUE(!printed || printed->find(line) != std::string::npos) << page.path() << ": " << line << '\n'
                                                                          << *printed;
        continue;
      }
      const Outcome outcome = sandbox.run(line.substr(2));
      EXPECT_EQ(outcome.status, 0) << page.path() << ": " << line << '\n' << outcome.err;
      printed = outcome.out;
      ++commands;
    }
  }
  EXPECT_GT(commands, 0U);
}

TEST(Manual, TheReadmesExampleRoutes) {
  EXPECT_TRUE(Sandbox().run("weft route '" WEFT_SOURCE_DIR "/examples/damaged-dragonfly.net'").out.starts_with("SAFE"));
}

}  // namespace
}  // namespace weft::test
