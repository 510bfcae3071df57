#include <map>

#include <weft/routing.hpp>

namespace weft {
namespace {

// Numbers the distinct lines, and keeps each once.
struct Distinct {
  SlClass add(std::string line) {
    const auto [entry, is_new] = classes.emplace(std::move(line), id_at<SlClass>(classes.size()));
    if (is_new) lines.push_back(&entry->first);
    return entry->second;
  }

  std::unordered_map<std::string, SlClass> classes;
  std::vector<const std::string*> lines;
};

}  // namespace

PathSls sls_by_pair(const Fabric& fabric, const std::function<void(EndpointId, std::span<char>)>& fill_row) {
  PathSls sls;
  Distinct rows;
  for (EndpointId source : fabric.endpoints.ids()) {
    std::string row(fabric.owner.size(), 0);
    fill_row(source, row);
    sls.source_class.add(rows.add(std::move(row)));
  }
  Distinct columns;
  for (TargetId target : fabric.owner.ids()) {
    std::string column;
    for (const std::string* row : rows.lines) column += (*row)[raw(target)];
    sls.target_class.add(columns.add(std::move(column)));
  }
  sls.class_count = static_cast<std::uint32_t>(std::max(rows.lines.size(), columns.lines.size()));
  sls.between.resize(std::size_t{sls.class_count} * sls.class_count);
  for (std::size_t to = 0; to < columns.lines.size(); ++to) {
    for (std::size_t from = 0; from < rows.lines.size(); ++from)
      sls.between[from * sls.class_count + to] = static_cast<Sl>((*columns.lines[to])[from]);
  }
  return sls.highest() == 0 ? PathSls{} : sls;
}

}  // namespace weft
