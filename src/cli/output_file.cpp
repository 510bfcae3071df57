#include "cli/output_file.hpp"

#include <fmt/core.h>

#include <weft/formats.hpp>

#include "formats/folder/targets.hpp"
#include "formats/text/file_kind.hpp"
#include "pipelines/simulation.hpp"
#include "sweep/store.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

FileKind kind_of_file(const fs::path& path) {
  try {
    LineReader reader = LineReader::open(path);
    // Earlier results list switches too, and may well be replaced.
    if (!reader.next() || reader.line().starts_with("<!DOCTYPE") || reader.line().starts_with("kind,name,") ||
        reader.line().starts_with("# Written by Weft's simulator"))
      return FileKind::unknown;
    reader.put_back();
    return sniff(reader);
  } catch (const InputError&) {
    return FileKind::unknown;
  }
}

}  // namespace

void check_output_file(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) return;
  const fs::path given = arguments.text(option);
  const auto refuse = [&](std::string_view what) {
    throw InputError(fmt::format("{} {} would replace {}: choose another name", option, given.string(), what));
  };
  if (given.empty()) throw InputError(option + " needs the name of a file");
  const fs::path page = fs::weakly_canonical(fs::absolute(given));
  const bool in_output = arguments.has("--output") && is_same_place(page.parent_path(), arguments.text("--output"));
  if (!in_output || fs::exists(page)) require_writable_file(given);
  if (fs::exists(given) && !fs::is_regular_file(given)) return;

  for (const auto& [key, values] : arguments.given) {
    for (std::string_view value : values) {
      if (key == "--traffic" || key == "--then") value.remove_prefix(value.size() - file_of_traffic(value).size());
      value = value.substr(0, value.rfind(",p="));
      const fs::path other = value == "-" ? "/dev/stdin" : value;
      if (key == "--output" && is_same_place(page, other)) refuse("the output folder");
      if (key != option && fs::exists(page) && is_same_place(page, other)) refuse("an input");
    }
  }
  const std::string name = page.filename().string();
  const bool is_reserved = is_routing_file(name) || (is_sweep_file(name) && page.extension() != ".html");
  if (is_reserved && (in_output || is_routing_folder(page.parent_path()))) refuse("one of its folder's own files");
  if (const FileKind kind = kind_of_file(page); kind != FileKind::unknown) refuse(to_string(kind));
}

}  // namespace weft::cli
