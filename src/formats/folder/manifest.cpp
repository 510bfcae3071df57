#include "formats/folder/manifest.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include <weft/error.hpp>
#include <weft/formats.hpp>

#include "formats/folder/staged_folder.hpp"
#include "formats/text/output.hpp"
#include "support/text.hpp"

namespace weft {
namespace fs = std::filesystem;
namespace {

constexpr const char* format_name = "weft-routing";

// The first release kept them only as sentences of the remark.
std::vector<std::string> assumptions_in(const std::string& remark) {
  std::vector<std::string> found;
  for (const auto& [sentence, assumption] : {std::pair("There are no path SLs", assumes_sl0),
                                             {"There are no SL-to-VL tables", assumes_vl_is_sl},
                                             {"An mcfdbs file has no SLs", assumes_multicast_on_sl0},
                                             {"QoS is off", assumes_one_vl}}) {
    if (remark.find(sentence) != std::string::npos) found.emplace_back(assumption);
  }
  return found;
}

// Nor did it list its exports. It wrote them as a set, with a revision of 0 and a GUID before each name in the first.
std::map<std::string, std::uintmax_t> exports_in(const fs::path& folder) {
  std::string first_line;
  std::getline(std::ifstream(folder / "subnet.lst"), first_line);
  const std::size_t name = first_line.find("Rev:00000000 {");
  if (name == std::string::npos || first_line.find('_', name) != name + 30) return {};
  std::map<std::string, std::uintmax_t> sizes;
  for (const char* each : export_names) {
    if (fs::is_regular_file(folder / each)) sizes[each] = fs::file_size(folder / each);
  }
  return sizes;
}

}  // namespace

bool Manifest::has(std::string_view part) const { return std::find(parts.begin(), parts.end(), part) != parts.end(); }

std::string manifest_text(const Manifest& manifest) {
  const nlohmann::json json{{"format", format_name},         {"format_version", routing_folder_version},
                            {"engine", manifest.engine},     {"remark", manifest.remark},
                            {"with", manifest.parts},        {"spec", manifest.spec},
                            {"settings", manifest.settings}, {"assumptions", manifest.assumptions},
                            {"warnings", manifest.warnings}, {"table_warnings", manifest.table_warnings},
                            {"exports", manifest.exports},   {"drained", manifest.drained},
                            {"unknowns", manifest.unknowns}};
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Manifest read_manifest(const fs::path& folder) {
  const std::string name = printable((folder / manifest_name).string());
  std::ifstream file(published_file(folder, manifest_name));
  if (!file || fs::is_directory(folder / manifest_name)) {
    throw InputError(
        fmt::format("{}: {}", printable(folder.string()),
                    fs::exists(folder) ? "not a routing folder: it has no readable manifest.json" : "no such folder"));
  }
  const nlohmann::json json = nlohmann::json::parse(file, nullptr, false);
  if (json.is_discarded()) throw InputError(name + ": the file is damaged or cut short: it is not valid JSON");
  if (!json.is_object() || !json.contains("format") || json["format"] != format_name)
    throw InputError(name + ": not the manifest of a routing folder");
  const auto read = [&]<class Value>(const char* key, Value& value, bool required = false) {
    try {
      if (required || json.contains(key)) value = json.at(key).get<Value>();
    } catch (const nlohmann::json::exception&) {
      throw InputError(fmt::format("{}: the file is damaged: '{}' is missing or of the wrong type", name, key));
    }
  };
  std::int64_t version = 0;
  read("format_version", version, true);
  if (version != routing_folder_version) {
    throw InputError(fmt::format("{}: format version {} needs another Weft; this one reads version {}", name, version,
                                 routing_folder_version));
  }
  Manifest manifest;
  read("engine", manifest.engine, true);
  read("remark", manifest.remark);
  read("with", manifest.parts);
  read("spec", manifest.spec);
  read("settings", manifest.settings);
  read("drained", manifest.drained);
  read("unknowns", manifest.unknowns);
  manifest.assumptions = assumptions_in(manifest.remark);
  read("assumptions", manifest.assumptions);
  read("warnings", manifest.warnings);
  read("table_warnings", manifest.table_warnings);
  if (!json.contains("exports")) manifest.exports = exports_in(folder);
  read("exports", manifest.exports);
  for (std::string* text : {&manifest.engine, &manifest.remark}) *text = printable(*text);
  for (auto* texts : {&manifest.assumptions, &manifest.warnings, &manifest.table_warnings, &manifest.unknowns})
    std::transform(texts->begin(), texts->end(), texts->begin(), printable);
  return manifest;
}

}  // namespace weft
