#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "support/manual.hpp"

namespace weft::test {
namespace {

std::vector<std::filesystem::path> manual_pages() {
  std::vector<std::filesystem::path> pages{WEFT_SOURCE_DIR "/README.md", WEFT_SOURCE_DIR "/CHANGELOG.md"};
  for (const auto& file : std::filesystem::recursive_directory_iterator(WEFT_SOURCE_DIR "/docs")) {
    if (file.path().extension() == ".md") pages.push_back(file);
  }
  return pages;
}

// Each page has a folder of its own, which holds the examples.
TEST(Manual, ItsCommandsPrintWhatItShows) {
  unsigned commands = 0;
  for (const std::filesystem::path& page : manual_pages()) {
    const Sandbox sandbox;
    std::filesystem::create_directory_symlink(WEFT_SOURCE_DIR "/examples", sandbox / "examples");
    commands += follow_page(page, "$ ", [&](const std::string& command) {
      return sandbox.run(command.starts_with("scripts/run ") ? "weft" + command.substr(command.find(' ')) : command);
    });
  }
  EXPECT_GT(commands, 0U);
}

std::set<std::string> anchors_of(const std::filesystem::path& page) {
  std::set<std::string> anchors;
  std::istringstream lines(read_file(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ' || letter == '-') anchor += '-';
      if (std::isalnum(static_cast<unsigned char>(letter)) != 0) anchor += static_cast<char>(std::tolower(letter));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Manual, ItsLinksLeadSomewhere) {
  for (const std::filesystem::path& page : manual_pages()) {
    const std::string text = read_file(page);
    for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
      if (link.starts_with("http")) continue;
      const std::string name = link.substr(0, link.find('#'));
      const std::filesystem::path file = name.empty() ? page : page.parent_path() / name;
      EXPECT_TRUE(exists(file) && (name == link || anchors_of(file).contains(link.substr(name.size() + 1))))
          << page << ": " << link;
    }
  }
}

}  // namespace
}  // namespace weft::test
