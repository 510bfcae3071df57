#include "sim/sweep/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <map>
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// The values of one key, each with its place.
using KeyValues = std::vector<Assignment>;

struct StudyPart {
  std::string name;
  std::vector<KeyValues> axes;

  const KeyValues* find(std::string_view key) const {
    const auto found =
        std::find_if(axes.begin(), axes.end(), [&](const KeyValues& axis) { return axis.front().key == key; });
    return found == axes.end() ? nullptr : &*found;
  }
};

std::vector<std::string> words_of(const Assignment& line) {
  // Elsewhere a comma beside a blank only separates values. Here it may be inside one, so it is left to the parser.
  const bool takes_commas = line.key == "hosts" || line.key == "vl_weights";
  std::vector<std::string> words;
  for (Scanner rest(line.value); !rest.done();) {
    const auto quoted = rest.enclosed('"', '"');
    std::string_view word = quoted ? *quoted : rest.word();
    if (!quoted && !takes_commas && word.starts_with(',')) word.remove_prefix(1);
    if (!quoted && !takes_commas && word.ends_with(',')) word.remove_suffix(1);
    if (quoted || !word.empty()) words.emplace_back(word);
  }
  if (words.empty()) throw InputError(line.key + " has no value");
  return words;
}

// `1:5` is five seeds.
std::vector<std::string> values_of(const std::string& key, const std::string& word) {
  std::vector<std::string> values;
  if (key == "load") {
    for (double load : parse_loads(word)) values.push_back(fmt::format("{}", load));
  } else if (key == "seed" && word.find(',') != std::string::npos) {
    for (std::string_view part : split(word, ',')) {
      const std::vector<std::string> more = values_of(key, std::string(part));
      values.insert(values.end(), more.begin(), more.end());
      if (values.size() > most_study_points) break;
    }
  } else if (const auto ends = split(word, ':'); key == "seed" && ends.size() == 2) {
    const std::uint64_t first = whole_number(key, ends[0], 0, UINT32_MAX);
    const std::uint64_t last = whole_number("the last seed", ends[1], first, first + most_study_points);
    for (std::uint64_t seed = first; seed <= last; ++seed) values.push_back(std::to_string(seed));
  } else {
    values.push_back(word);
  }
  return values;
}

void add_values(StudyPart& part, const Assignment& line) {
  auto axis = std::find_if(part.axes.begin(), part.axes.end(),
                           [&](const KeyValues& each) { return each.front().key == line.key; });
  if (axis == part.axes.end()) axis = part.axes.emplace(part.axes.end());
  for (const std::string& word : words_of(line)) {
    for (const std::string& value : values_of(line.key, word)) axis->push_back({line.key, value, line.place});
    if (axis->size() > most_study_points) throw InputError("this is more than the limit of 100,000 points");
  }
}

void read_line(const Assignment& line, Study& study, std::vector<StudyPart>& parts) {
  std::vector<std::string> keys{"title",
                                "note",
                                "baseline",
                                "subject",
                                "claim",
                                "part",
                                "fabric",
                                "routing",
                                "traffic",
                                "load",
                                "seed",
                                "model",
                                "warmup",
                                "cycles",
                                "hosts",
                                "adapters",
                                "message_bytes",
                                "vls",
                                "sls",
                                "tree",
                                "shape",
                                "balance",
                                "allow_unproven",
                                "fidelity",
                                "ranks_per_server",
                                "cross_rails"};
  for (const sim::Parameter& parameter : sim::parameters()) keys.emplace_back(parameter.name);
  one_of("key", line.key, keys);
  if (line.key == "title" || line.key == "baseline" || line.key == "subject") {
    (line.key == "title" ? study.title : line.key == "baseline" ? study.baseline : study.subject) = line.value;
  } else if (line.key == "note") {
    study.notes.push_back(line.value);
  } else if (line.key == "claim") {
    const std::vector<std::string> words = words_of(line);
    if (words.size() != 3) throw InputError("claim needs a traffic, its gain in throughput and its change in latency");
    study.claims.push_back({words[0], words[1], words[2]});
  } else if (line.key == "part") {
    parts.push_back({line.value, {}});
  } else {
    add_values(parts.back(), line);
  }
}

class Expander {
 public:
  Expander(Study& study, std::filesystem::path folder) : study_(study), folder_(std::move(folder)) {}

  // The setup's axes go first, so that its points lie together.
  void expand(StudyPart part) {
    const auto is_of_setup = [](const KeyValues& axis) {
      return axis.front().key != "traffic" && axis.front().key != "load" && axis.front().key != "seed";
    };
    setup_axes_ = static_cast<std::size_t>(std::stable_partition(part.axes.begin(), part.axes.end(), is_of_setup) -
                                           part.axes.begin());
    double count = 1;
    for (const KeyValues& axis : part.axes) count *= static_cast<double>(axis.size());
    if (count + static_cast<double>(study_.points.size()) > most_study_points)
      throw InputError(part.axes.back().back().place + ": the study has more than the limit of 100,000 points");
    Setup setup;
    setup.part = part.name;
    setup.routing = "auto";
    visit(part, 0, setup, {0, "uniform", {}});
  }

 private:
  void visit(const StudyPart& part, std::size_t depth, Setup& setup, StudyPoint point) {
    if (depth == setup_axes_) {
      // A model file's own settings come before the study's.
      setup.plan.changes.insert(setup.plan.changes.end(), changes_.begin(), changes_.end());
      point.setup = study_.setups.size();
      study_.setups.push_back(setup);
    }
    if (depth == part.axes.size()) return study_.points.push_back(std::move(point));
    for (const Assignment& value : part.axes[depth]) {
      Setup own_setup = setup;
      StudyPoint own_point = point;
      const std::size_t changes = changes_.size();
      blaming(value.place, [&] { apply(value, own_setup, own_point); });
      if (depth < setup_axes_ && part.axes[depth].size() > 1 && value.key != "fabric" && value.key != "routing") {
        own_setup.variant += fmt::format("{}{}={}", own_setup.variant.empty() ? "" : " ", value.key, value.value);
      }
      visit(part, depth + 1, own_setup, std::move(own_point));
      changes_.resize(changes);
    }
  }

  std::string beside_study(const std::string& name) const {
    std::error_code ignored;
    return std::filesystem::exists(folder_ / name.substr(0, name.rfind(",p=")), ignored) ? (folder_ / name).string()
                                                                                         : name;
  }

  void apply(const Assignment& value, Setup& setup, StudyPoint& point) {
    const auto& [key, text, place] = value;
    Workload& workload = point.workload;
    if (key == "fabric") {
      setup.fabric = text;
      setup.source = beside_study(text);
    } else if (key == "routing") {
      setup.routing = text;
      setup.routing_name = text.find('/') == std::string::npos ? text : (folder_ / text).string();
      require_known_routing(setup.routing_name);
    } else if (key == "model") {
      choose_model(setup.plan, text == "ib" || text == "booksim" ? text : beside_study(text));
    } else if (key == "traffic") {
      point.traffic = text;
      const std::string file = file_of_traffic(text);
      workload.traffic = text.substr(0, text.size() - file.size()) + (file.empty() ? "" : beside_study(file));
    } else if (key == "load") {
      workload.loads = parse_loads(text);
    } else if (key == "seed" || key == "message_bytes") {
      (key == "seed" ? workload.seed : workload.message_bytes) =
          whole_number(key, text, key == "seed" ? 0 : 1, 1ULL << 40U);
    } else if (key == "warmup" || key == "cycles") {
      (key == "warmup" ? workload.warmup : workload.cycles) =
          whole_number(key, text, key == "warmup" ? 0 : 1, sim::most_cycles);
    } else if (key == "hosts" || key == "adapters") {
      (key == "hosts" ? workload.hosts : workload.adapters) = text;
    } else if (key == "fidelity") {
      workload.is_flow_level = one_of(key, text, {"packet", "flow"}) == 1;
    } else if (key == "ranks_per_server") {
      workload.ranks_per_server = static_cast<unsigned>(whole_number(key, text, 1, 4096));
    } else if (key == "cross_rails") {
      workload.crosses_rails = yes_or_no(key, text);
    } else if (key == "allow_unproven") {
      setup.plan.allow_unproven = yes_or_no(key, text);
    } else if (key == "vls" || key == "sls" || key == "tree" || key == "shape" || key == "balance") {
      find_named(route_settings(), "key", key).apply(setup.plan.route, key, key == "shape" ? beside_study(text) : text);
      if (key == "vls") setup.plan.policy_vls = setup.plan.route.options.vls;
    } else {
      changes_.push_back(value);
    }
  }

  Study& study_;
  std::filesystem::path folder_;
  std::size_t setup_axes_ = 0;
  std::vector<Assignment> changes_;
};

// Each curve of at least three loads gets a search for each seed. They take longest, so they go first in their setup.
void add_searches(Study& study) {
  std::map<std::tuple<std::size_t, std::string, std::uint64_t>, unsigned> loads;
  std::vector<StudyPoint> all;
  for (const StudyPoint& point : study.points) {
    if (++loads[{point.setup, point.traffic, point.workload.seed}] == 3) all.emplace_back(point).searches = true;
  }
  std::ranges::move(study.points, std::back_inserter(all));
  std::ranges::stable_sort(all, {}, &StudyPoint::setup);
  study.points = std::move(all);
}

}  // namespace

Study read_study(const std::filesystem::path& path, const std::string& text) {
  Study study{path.stem().string()};
  std::vector<StudyPart> parts(1);
  LineReader reader = text.empty() ? LineReader::open(path) : LineReader::from_text(path, text);
  for (const Assignment& line : read_assignments(reader)) blaming(line.place, [&] { read_line(line, study, parts); });
  for (StudyPart& part : std::span(parts).subspan(parts.size() > 1 ? 1 : 0)) {
    for (const KeyValues& shared : StudyPart(parts.front()).axes) {
      if (part.find(shared.front().key) == nullptr) part.axes.push_back(shared);
    }
    for (const char* key : {"fabric", "load"}) {
      if (part.find(key) == nullptr)
        reader.fail(fmt::format("{} has no '{} = ...' line",
                                part.name.empty() ? "the study" : "the part " + excerpt(part.name), key));
    }
    Expander(study, path.parent_path()).expand(part);
  }
  add_searches(study);
  return study;
}

}  // namespace weft
