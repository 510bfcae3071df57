#include <weft/formats.hpp>

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include <weft/text.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {
namespace {

// A subnet administrator that answers for one path at a time is not asked more often than this.
constexpr std::size_t most_single_path_queries = 20'000;

// Discovering the largest subnet takes minutes, and so does reading its tables.
constexpr unsigned seconds_for_a_dump = 1800;
constexpr unsigned seconds_for_a_query = 30;

// Commands hold only fixed words and numbers. What a tool says on standard error reaches the user. Throws InputError if
// it does not end in time.
bool try_tool(const std::string& command, unsigned seconds, const std::function<void(std::string_view)>& take) {
  const std::string limited =
      fmt::format("PATH=$PATH:/usr/sbin:/sbin; timeout --foreground -k 5 {} {}", seconds, command);
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are fixed texts with numbers
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(limited.c_str(), "re"), pclose);
  if (!pipe) return false;
  std::array<char, 1U << 16U> buffer{};
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), pipe.get()))
    take({buffer.data(), count});
  constexpr int timed_out = 124;
  const int status = pclose(pipe.release());
  if (WEXITSTATUS(status) == timed_out) throw InputError(fmt::format("{} did not end within {} s", command, seconds));
  return status == 0;
}

void run_tool(const std::string& command, unsigned seconds, Output& out) {
  if (try_tool(command, seconds, [&](std::string_view text) { out.write(text); })) return;
  throw InputError(fmt::format(
      "{} failed. --live needs infiniband-diags, an active port, and the right to use it, which root has", command));
}

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "weft-live-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) fail_to_write(path_, errno);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string file(const char* name, const Writer& writer) const {
    std::string path = path_ + '/' + name;
    write_file(path, writer);
    return path;
  }

  // Its files are gone before anyone reads the message, and are named after the tools that wrote them.
  std::string unmentioned_in(std::string message) const {
    for (std::size_t at = message.find(path_); at != std::string::npos; at = message.find(path_, at))
      message.erase(at, path_.size() + 1);
    return message;
  }

 private:
  std::string path_;
};

// Adds the SL to each LID that the answer has a path record for.
void ask_for_paths(const std::string& arguments, std::map<Lid, unsigned>& sls) {
  std::string answer;
  try_tool("saquery PR " + arguments, seconds_for_a_query, [&](std::string_view text) { answer += text; });
  std::optional<std::uint64_t> lid;
  for (LineReader reader = LineReader::from_text("saquery", answer); reader.next();) {
    const std::string_view line = reader.line();
    const std::optional<std::uint64_t> value = parse_number(line.substr(line.rfind('.') + 1));
    if (line.starts_with("dlid.")) lid = value;
    if (line.starts_with("sl.") && lid && value) sls.emplace(static_cast<Lid>(*lid), static_cast<unsigned>(*value));
  }
}

// Returns whether every pair of hosts has one.
bool write_path_sls(Output& out, const Fabric& fabric) {
  std::size_t single_queries = 0;
  for (EndpointId source : fabric.endpoints.ids()) {
    const Address& address = fabric.endpoints[source].address;
    std::map<Lid, unsigned> sls;
    ask_for_paths(fmt::format("--slid {}", address.lid), sls);
    for (TargetId target : fabric.owner.ids()) {
      const Lid lid = fabric.lid(target);
      if (fabric.owner[target] == source) continue;
      if (!sls.contains(lid) && ++single_queries <= most_single_path_queries)
        ask_for_paths(fmt::format("--slid {} --dlid {}", address.lid, lid), sls);
      if (sls.contains(lid)) out.print("{} {} {}\n", guid_text(address.port_guid), lid, sls[lid]);
      if (!sls.contains(lid) && fabric.is_host(source) && fabric.is_host(fabric.owner[target])) return false;
    }
  }
  return true;
}

void write_switch_lanes(Output& out, const Fabric& fabric) {
  for (SwitchId at : fabric.switches.ids()) {
    for (Port port : connected_ports(fabric, at)) {
      if (port != 0)
        run_tool(fmt::format("smpquery sl2vl {} {}", fabric.node(at).port0.lid, port), seconds_for_a_query, out);
    }
  }
}

SavedRouting read_through(const ScratchFolder& folder) {
  const auto dump = [&](const char* name, const char* command) {
    return folder.file(name, [&](Output& out) { run_tool(command, seconds_for_a_dump, out); });
  };
  DumpFiles files{dump("ibnetdiscover", "ibnetdiscover -f"), {dump("dump_fts", "dump_fts")}};
  files.multicast = dump("multicast", "dump_fts -M");
  SavedRouting saved = import_routing(files);
  const Verdict on_one_lane = check(saved.fabric, saved.routing);
  if (!on_one_lane.deadlock_free() || on_one_lane.multicast == MulticastVerdict::loop) {
    bool is_whole = false;
    files.path_sls = folder.file("saquery", [&](Output& out) { is_whole = write_path_sls(out, saved.fabric); });
    if (is_whole) {
      files.sl2vl = folder.file("smpquery", [&](Output& out) { write_switch_lanes(out, saved.fabric); });
      saved = import_routing(files);
    } else {
      saved.routing.provenance.knowledge.lack(
          Part::sls, "one lane would have a loop, and the subnet administrator did not give every path's SL");
    }
  }
  return saved;
}

}  // namespace

SavedRouting read_live_routing() {
  const ScratchFolder folder;
  try {
    SavedRouting saved = read_through(folder);
    for (std::vector<std::string>* warnings : {&saved.fabric.warnings, &saved.routing.provenance.warnings}) {
      for (std::string& warning : *warnings) warning = folder.unmentioned_in(warning);
    }
    // It tells which files a dump lacks, and all that matter have been asked for.
    saved.routing.remark.clear();
    return saved;
  } catch (const InputError& error) {
    throw InputError(folder.unmentioned_in(error.what()));
  }
}

}  // namespace weft
