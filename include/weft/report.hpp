#pragma once

// A result becomes one document, from which its text, its JSON and its web page are all made.

#include <weft/control.hpp>
#include <weft/diagnose.hpp>
#include <weft/jobs.hpp>
#include <weft/sim.hpp>

namespace weft {

// Good only if there is nothing to do or to doubt.
enum class Mood : std::uint8_t { plain, good, warn, bad };

struct Row {
  // A place on the picture of the fabric: a node, or the cable to another node or in a port.
  struct Mark {
    Guid from = 0;
    Guid to = 0;
    Port port = 0;
    bool is_missing = false;
  };

  std::vector<std::string> cells;  // if they are fewer than the columns, the last is a remark that runs on
  Mood mood = Mood::plain;
  std::vector<Mark> marks{};
};

// Without rows it is a note.
struct Section {
  // In text only a table names its columns, steps are numbered, and a list lines up only its first.
  enum class Form : std::uint8_t { table, list, steps };

  std::string heading{};
  std::vector<std::string> columns{};
  Form form = Form::table;
  std::string key{};  // where the JSON has a list of the same rows, if it does
  std::size_t most_rows_in_text = SIZE_MAX;
  std::size_t text_columns = 1;  // these come first; the others hold figures
  bool has_faults = false;       // the picture marks them from the start
  std::vector<Row> rows{};
  std::string charts{};  // as SVG
  // The rows as a JSON list, for a page's CSV, where `key` leads to none and the cells are more than plain figures.
  std::function<std::string()> records{};

  Row& add(std::vector<std::string> cells) { return rows.emplace_back(Row{std::move(cells)}); }
};

// It may refer to the result that it was made from, which must outlive it.
struct Document {
  // The rest of the JSON, and the picture. They are worked out only if they are asked for.
  struct Details;

  std::string headline{};
  Mood mood = Mood::plain;
  bool passes = true;  // else the command exits with 1
  std::vector<std::string> warnings{};
  std::vector<std::pair<std::string, std::string>> facts{};
  std::vector<Section> sections{};
  std::shared_ptr<const Details> details{};

  void add(Section section) {
    if (!section.rows.empty()) sections.push_back(std::move(section));
  }
};

// The shape file, if any, is for the picture.
Document document_of(const Assessment& assessment, const std::string& shape_file = "");
// What the saved lfts.dump of that routing is good for by itself, as a further fact.
std::pair<std::string, std::string> fact_on_lfts(const Assessment& assessment);
Document document_of(const Comparison& comparison, const std::string& shape_file = "");
Document document_of(const WhatIf& whatif);
Document document_of(const Cutover& cutover);
Document document_of(const RoutingDiff& diff);
Document document_of(const Survey& survey);
Document document_of(const Diagnosis& diagnosis);
Document document_of(const Fabric& fabric, const std::vector<Path>& paths);
Document document_of(const Fabric& fabric, const std::array<Crossing, 2>& crossings);
Document document_of(const std::vector<Finding>& preflight);
Document document_of(const JobAdvice& advice);
Document document_of(const Probe& probe);
Document document_of(const PluginStatus& status);
Document document_of(const Calibration& calibration);
// `every_link` adds the use of each channel and VL to the JSON; otherwise only the busiest are listed.
Document document_of(const Experiment& experiment, const Simulation& simulation, bool every_link = false);

// The text is the warnings, which a command prints on standard error, and then the body.
std::string warnings_text(const std::vector<std::string>& warnings);
std::string body_text(const Document& document);
inline std::string to_text(const Document& document) { return warnings_text(document.warnings) + body_text(document); }
std::string to_json(const Document& document);
// For Prometheus. Only a diagnosis and an assessment have any.
std::string to_metrics(const Document& document);
// One page that needs no network.
std::string to_html(const Document& document);

inline std::string simulation_text(const Experiment& experiment, const Simulation& simulation) {
  return to_text(document_of(experiment, simulation));
}

// For other programs.

std::string simulation_csv(const Experiment& experiment, const Simulation& simulation);
// A row for each cable.
std::string faults_csv(const Faults& faults);
std::string fabric_counts_json(const Fabric& fabric);
// `slurm`, `slurm-block`, `cables` or `dot`; see docs/fabrics.md. It adds a warning about what it leaves out.
std::string exported(const std::string& format, const Survey& survey, std::vector<std::string>& warnings);

}  // namespace weft
