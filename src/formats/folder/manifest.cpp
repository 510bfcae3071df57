// The manifest of a routing folder; see docs/formats.md.

#include "formats/folder/manifest.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include <weft/formats.hpp>

#include <weft/text.hpp>
#include "formats/folder/staged_folder.hpp"

namespace weft {
namespace fs = std::filesystem;
namespace {

constexpr const char* format_name = "weft-routing";

constexpr std::array part_names{"tables",    "groups",       "sls",         "lanes", "link_vls",
                                "multicast", "applications", "connections", "timing"};

// Weft 0.1 stored sentences in place of `doubts`, and at first only those of the remark.
void restate_sentences(const std::vector<std::string>& assumptions, const std::vector<std::string>& unknowns,
                       Manifest& manifest) {
  Knowledge& knowledge = manifest.provenance.knowledge;
  const auto says = [&](std::string_view words) { return manifest.remark.find(words) != std::string::npos; };
  for (const auto& [sentence, part, assumption] :
       {std::tuple("neither checked nor modelled", Part::groups, assumes_static),
        {"There are no path SLs", Part::sls, assumes_sl0},
        {"There are no SL-to-VL tables", Part::lanes, assumes_vl_is_sl},
        {"An mcfdbs file has no SLs", Part::multicast, assumes_multicast_on_sl0},
        {"QoS is off", Part::lanes, assumes_one_vl}}) {
    if (says(sentence) || std::ranges::count(assumptions, assumption) > 0) knowledge.assume(part, assumption);
  }
  for (const std::string& each : assumptions) {
    if (std::ranges::count(knowledge.doubts(), each, &Knowledge::Doubt::text) == 0) knowledge.assume(Part::sls, each);
  }
  for (const std::string& each : unknowns) knowledge.lack(Part::groups, each);
  for (std::vector<std::string>* warnings : {&manifest.warnings, &manifest.provenance.warnings}) {
    if (std::erase_if(*warnings, [](const std::string& each) { return each.starts_with("whether each link"); }) > 0)
      knowledge.assume(Part::link_vls, assumes_links_run_vls);
  }
  manifest.provenance.is_imported = says("these are imported tables");
  manifest.overlooks_hashing = says("with any adaptive groups");
  if (manifest.provenance.is_imported) manifest.remark.clear();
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
  const Provenance& origin = manifest.provenance;
  nlohmann::json json{{"format", format_name},
                      {"format_version", routing_folder_version},
                      {"engine", manifest.engine},
                      {"remark", manifest.remark},
                      {"with", manifest.parts},
                      {"spec", manifest.spec},
                      {"settings", origin.settings},
                      {"imported", origin.is_imported},
                      {"doubts", nlohmann::json::array()},
                      {"assumptions", origin.knowledge.texts(Certainty::assumed)},
                      {"unknowns", origin.knowledge.texts(Certainty::unknown)},
                      {"warnings", manifest.warnings},
                      {"table_warnings", origin.warnings},
                      {"exports", manifest.exports},
                      {"drained", origin.drained}};
  for (const auto& [part, certainty, text] : origin.knowledge.doubts()) {
    json["doubts"].push_back({{"part", part_names.at(static_cast<std::size_t>(part))},
                              {"certainty", certainty == Certainty::assumed ? "assumed" : "unknown"},
                              {"text", text}});
  }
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
  Provenance& origin = manifest.provenance;
  std::vector<std::map<std::string, std::string>> doubts;
  std::vector<std::string> assumptions;
  std::vector<std::string> unknowns;
  read("settings", origin.settings);
  read("drained", origin.drained);
  read("imported", origin.is_imported);
  read("doubts", doubts);
  read("assumptions", assumptions);
  read("unknowns", unknowns);
  read("warnings", manifest.warnings);
  read("table_warnings", origin.warnings);
  if (!json.contains("exports")) manifest.exports = exports_in(folder);
  read("exports", manifest.exports);
  for (std::string* text : {&manifest.engine, &manifest.remark}) *text = printable(*text);
  for (auto* texts : {&assumptions, &unknowns, &manifest.warnings, &origin.warnings})
    std::transform(texts->begin(), texts->end(), texts->begin(), printable);
  if (!json.contains("doubts")) restate_sentences(assumptions, unknowns, manifest);
  for (auto& doubt : doubts) {
    const auto* const part = std::ranges::find(part_names, doubt["part"]);
    if (part == part_names.end()) throw InputError(name + ": the file is damaged: a doubt names no part of a routing");
    origin.knowledge.add({static_cast<Part>(part - part_names.begin()),
                          doubt["certainty"] == "assumed" ? Certainty::assumed : Certainty::unknown,
                          printable(doubt["text"])});
  }
  return manifest;
}

}  // namespace weft
