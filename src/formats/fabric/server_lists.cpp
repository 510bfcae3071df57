// Files that name servers: their order, the jobs on them, and OpenSM's lists of GUIDs. `#` starts a comment.

#include "formats/fabric/site_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "fabric/names.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// More than a subnet has LIDs for, several times over.
constexpr std::size_t most_listed_servers = 1U << 18U;

std::string_view without_comment(const LineReader& reader) {
  return trim(reader.line().substr(0, reader.line().find('#')));
}

std::vector<std::string> servers_in(const LineReader& reader, std::string_view list, std::size_t so_far) {
  return blaming(fmt::format("{}:{}", reader.name(), reader.number()),
                 [&] { return expand_host_list(list, most_listed_servers - so_far); });
}

// Of each server that the rules allow, by its name without the domain.
std::map<std::string_view, std::vector<EndpointId>> ports_by_server(const Fabric& fabric, const std::string& pattern) {
  std::map<std::string_view, std::vector<EndpointId>> ports;
  for (EndpointId host : ports_in_name_order(fabric, pattern))
    ports[short_name(server_of(fabric, host))].push_back(host);
  return ports;
}

}  // namespace

std::vector<std::string> read_server_order(LineReader& reader) {
  std::vector<std::string> names;
  while (reader.next()) {
    if (const std::string_view list = without_comment(reader); !list.empty())
      std::ranges::move(servers_in(reader, list, names.size()), std::back_inserter(names));
  }
  if (names.empty()) reader.fail("the file lists no server");
  return names;
}

std::vector<Job> read_jobs(LineReader& reader, const Fabric& fabric, const std::string& pattern,
                           std::vector<std::string>& warnings) {
  const auto ports = ports_by_server(fabric, pattern);
  std::vector<Job> jobs;
  std::vector<std::string> absent;
  std::vector<std::string> unknown;
  for (std::size_t listed = 0; reader.next();) {
    Scanner line(without_comment(reader));
    const std::string_view list = line.word();
    // The header of squeue, and the reason that it gives for a job that waits.
    if (list.empty() || list.starts_with("NODELIST") || list.starts_with('(')) continue;
    const std::string_view word = line.word();
    // Users write what they like into a job's comment.
    if (!word.empty() && word != "(null)" && !collective_named(word))
      unknown.push_back(fmt::format("{}:{}: {}", reader.name(), reader.number(), excerpt(word)));
    Job job{{}, collective_named(word), std::string(list)};
    for (const std::string& name : servers_in(reader, list, listed)) {
      ++listed;
      if (const auto found = ports.find(short_name(name)); found == ports.end()) {
        absent.push_back(name);
      } else {
        job.servers.push_back(found->second);
      }
    }
    job.servers = on_even_rails(fabric, std::move(job.servers));
    if (job.servers.size() > 1) jobs.push_back(std::move(job));
  }
  if (!unknown.empty())
    warnings.push_back(fmt::format(
        "{} is no pattern, so {} as a ring and an all-to-all", unknown.front(),
        unknown.size() == 1 ? "the job counts" : fmt::format("each of {} such jobs counts", unknown.size())));
  if (!absent.empty())
    warnings.push_back(fmt::format("{}: left out {} that the fabric lacks, such as {}", reader.name(),
                                   counted(absent.size(), "server"), excerpt(absent.front())));
  return jobs;
}

std::vector<Guid> read_guids(LineReader& reader) {
  std::vector<Guid> guids;
  while (reader.next()) {
    const std::string_view word = Scanner(without_comment(reader)).word();
    if (word.empty()) continue;
    const auto guid = parse_number(word);
    if (!guid) reader.fail(excerpt(word) + " is not a GUID");
    guids.push_back(*guid);
  }
  return guids;
}

}  // namespace weft
