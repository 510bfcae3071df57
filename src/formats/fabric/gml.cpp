// The Graph Modelling Language: keys with values, where a value may be a list in square brackets.

#include "formats/fabric/fabric_reader.hpp"

#include "formats/text/scanner.hpp"

namespace weft {
namespace {

class GmlParser {
 public:
  explicit GmlParser(LineReader& reader) : reader_(reader) { file_.is_directed = false; }

  DeclaredGraph parse() {
    while (const std::optional<std::string> key = token()) {
      if (*key == "]") {
        if (path_.empty()) reader_.fail("this bracket closes nothing");
        path_.resize(path_.rfind('/'));
        continue;
      }
      const std::optional<std::string> value = token();
      if (!value) reader_.fail("the last key has no value: is the file truncated?");
      *value == "[" ? open(in_lower_case(*key)) : store(path_ + '/' + in_lower_case(*key), *value);
    }
    if (!path_.empty()) reader_.fail("a list is still open: is the file truncated?");
    return std::move(file_);
  }

 private:
  std::optional<std::string> token() {
    while (line_.done() || line_.rest().starts_with('#')) {
      if (!next_line()) return std::nullopt;
    }
    if (!line_.take("\"")) {
      const std::string_view word =
          line_.rest().substr(0, std::max<std::size_t>(1, line_.rest().find_first_of(" \t[]")));
      line_.take(word);
      return std::string(word);
    }
    std::string text(line_.rest().substr(0, line_.rest().find('"')));
    while (!line_.skip_past("\"")) {
      if (!next_line()) reader_.fail("a text has no closing quote: is the file truncated?");
    }
    return text;
  }

  bool next_line() {
    constexpr std::size_t most_lines = 10'000'000;
    const bool has_more = reader_.next();
    if (reader_.number() > most_lines) reader_.fail("the file is longer than the limit of 10,000,000 lines");
    line_ = Scanner(has_more ? reader_.line() : "");
    return has_more;
  }

  void open(const std::string& key) {
    constexpr std::size_t longest_path = 1024;
    path_ += '/' + key.substr(0, key.find('/'));
    if (path_.size() > longest_path) reader_.fail("the lists are nested too deeply");
    if (path_ == "/graph" && ++graphs_ > 1) reader_.fail("a fabric is one graph, and this file has several");
    if (path_ == "/graph/node") file_.nodes.emplace_back();
    if (path_ == "/graph/edge") file_.edges.emplace_back();
  }

  void store(const std::string& path, const std::string& value) {
    if (path == "/graph/directed") file_.is_directed = value == "1";
    if (path_ == "/graph/node" && path == "/graph/node/id") file_.nodes.back().id = value;
    if (path_ == "/graph/node" && path == "/graph/node/label") file_.nodes.back().name = value;
    if (path_ == "/graph/node" && path == "/graph/node/hosts") file_.nodes.back().hosts = value;
    if (path_ == "/graph/edge" && path == "/graph/edge/source") file_.edges.back().first = value;
    if (path_ == "/graph/edge" && path == "/graph/edge/target") file_.edges.back().second = value;
  }

  LineReader& reader_;
  Scanner line_{""};
  std::string path_;
  unsigned graphs_ = 0;
  DeclaredGraph file_;
};

}  // namespace

DeclaredGraph parse_gml(LineReader& reader) { return GmlParser(reader).parse(); }

}  // namespace weft
