#include <fmt/core.h>

#include "formats/text/file_kind.hpp"
#include "sim/sweep/record.hpp"

namespace weft {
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

void require_harmless_output(const std::string& option, const fs::path& file, const std::vector<std::string>& inputs,
                             const std::string& output_folder) {
  const auto refuse = [&](std::string_view what) {
    throw InputError(fmt::format("{} {} would replace {}: choose another name", option, file.string(), what));
  };
  if (file.empty()) throw InputError(option + " needs the name of a file");
  const fs::path page = fs::weakly_canonical(fs::absolute(file));
  const bool in_output = !output_folder.empty() && is_same_place(page.parent_path(), output_folder);
  if (!in_output || fs::exists(page)) require_writable_file(file);
  if (fs::exists(file) && !fs::is_regular_file(file)) return;

  if (!output_folder.empty() && is_same_place(page, output_folder)) refuse("the output folder");
  for (const std::string& input : inputs) {
    if (fs::exists(page) && is_same_place(page, input == "-" ? "/dev/stdin" : input.substr(0, input.rfind(",p="))))
      refuse("an input");
  }
  const std::string name = page.filename().string();
  const bool is_reserved = is_routing_file(name) || (is_sweep_file(name) && page.extension() != ".html");
  if (is_reserved && (in_output || is_routing_folder(page.parent_path()))) refuse("one of its folder's own files");
  if (const FileKind kind = kind_of_file(page); kind != FileKind::unknown) refuse(to_string(kind));
}

}  // namespace weft
