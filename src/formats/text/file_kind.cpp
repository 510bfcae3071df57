#include "formats/text/file_kind.hpp"

#include <algorithm>
#include <array>

#include "formats/fabric/cable_columns.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

bool is_net_line(Scanner line) {
  for (std::string_view start :
       {"vendid", "devid", "sysimgguid", "switchguid", "caguid", "hcaguids", "rtguid", "width", "speed", "extspeed"}) {
    if (Scanner rest = line; rest.take(start) && rest.take("=")) return true;
  }
  if (Scanner rest = line; rest.word() == "include" && rest.take("\"")) return true;
  if (line.take("[")) return line.integer<unsigned>() && line.take("]") && line.skip_past("\"");
  return (line.take("Switch") || line.take("Ca") || line.take("Hca") || line.take("Rt") || line.take("???")) &&
         !line.take("0x") && line.integer<std::uint64_t>() && (line.done() || line.take("\""));
}

}  // namespace

FileKind kind_of_line(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  Scanner line(text);
  if (is_net_line(line) || text == "Non-Chassis Nodes" || text.starts_with("Chassis 1")) return FileKind::net;
  if (Scanner rest = line; (rest.take("router ") || rest.take("node ")) && rest.integer<unsigned>() &&
                           (rest.take("router ") || rest.take("node ")))
    return FileKind::anynet;
  if (text.starts_with("START_") && !has(" ")) return FileKind::db_csv;
  if (text.starts_with('"') && has("\", ") && has(", 0x") && has(", LID ")) return FileKind::net_dump;
  for (const char* start : {"Errors for ", "Data Counters for ", "#warn: counter ", "## Summary:"}) {
    if (text.starts_with(start)) return FileKind::counters;
  }
  if ((text.starts_with("# Port") && has(": Lid ")) || (text.starts_with("GUID 0x") && has(" port ")))
    return FileKind::counters;
  if (text.starts_with("Ty ") && has(" BER ")) return FileKind::error_rates;
  if (letters_of(text.substr(0, text.find('['))) == "graph" && (has("[") || text.size() == 5)) return FileKind::gml;
  if (text.starts_with('{') && has("Ports:") && has("NodeGUID:")) return FileKind::subnet_list;
  if (line.take("SW") || line.take("CA") || line.take("RT") || line.take("??")) {
    if (line.take(":")) return FileKind::link_info;
    return line.integer<std::int64_t>() && line.integer<unsigned>() && line.take("0x") ? FileKind::port_list
                                                                                       : FileKind::unknown;
  }
  if (has("] ==(") || text.starts_with("Router: ") || text.starts_with("Switch: 0x") ||
      (text.starts_with("Switch 0x") && text.ends_with(':')))
    return FileKind::link_info;
  if (text.starts_with("Unicast lids")) return FileKind::lfts;
  if (has("dump_ucast_routes: Switch")) return FileKind::fdbs;
  if (text.starts_with("Multicast mlids")) return FileKind::mcfdbs;
  if (text.starts_with("# SL2VL table:") || text.starts_with("Channel Adapter 0x") ||
      (text.starts_with("Switch 0x") && has("base LID")))
    return FileKind::sl2vl;
  if (text.starts_with("# SL of") || (line.take("Switch") && line.integer<std::uint64_t>(16) && line.done()))
    return FileKind::mcfdbs;
  line = Scanner(text);
  if (line.take("classes") && line.integer<unsigned>() && line.done()) return FileKind::sl_classes;
  if (text.starts_with("0x") && line.word().size() == 18 && line.integer<unsigned>() && line.integer<unsigned>())
    return line.done() ? FileKind::psl : line.take("0x") ? FileKind::sl2vl : FileKind::unknown;
  return cable_columns(text) ? FileKind::cable_list : FileKind::unknown;
}

FileKind sniff(LineReader& reader) {
  std::vector<std::pair<std::size_t, std::string>> skipped;
  return sniff(reader, skipped);
}

FileKind sniff(LineReader& reader, std::vector<std::pair<std::size_t, std::string>>& skipped) {
  constexpr std::size_t most_bytes = 64U << 20U;
  std::size_t bytes = 0;
  // It may list no group, and then has no line that tells.
  if (reader.name().ends_with(".far")) return FileKind::groups;
  while (reader.number() < most_sniffed_lines && bytes < most_bytes) {
    if (reader.next_starts_with("<?xml") || reader.next_starts_with("<graphml")) return FileKind::graphml;
    if (!reader.next()) break;
    const std::string_view line = reader.line();
    constexpr std::array telling{"# SL of", "# SL2VL table:", "# Port", "#warn: counter ", "## Summary:"};
    const bool comment = line.starts_with('#') &&
                         std::ranges::none_of(telling, [&](const char* start) { return line.starts_with(start); });
    if (line.empty() || (comment && !cable_columns(line))) continue;
    // ibdiagnet's counters and modules both come in a block for each port.
    if (line.starts_with("Port=") && line.find(" GUID=") != std::string_view::npos) {
      const std::string_view next =
          reader.ahead().substr(std::min(reader.ahead().size(), reader.ahead().find_first_not_of("-\r\n ")));
      reader.put_back();
      return next.find('=') < next.find(':') && !next.starts_with("Port=") ? FileKind::counters : FileKind::modules;
    }
    // A switch's groups start as its multicast entries do, so only what follows tells them apart.
    constexpr std::size_t longest_status = 4096;
    const bool opens_groups = line.find("Switch 0x") != std::string_view::npos &&
                              reader.ahead().substr(0, longest_status).find("Groups Definition") != std::string::npos;
    if (const FileKind kind = opens_groups ? FileKind::groups : kind_of_line(line); kind != FileKind::unknown) {
      reader.put_back();
      return kind;
    }
    skipped.emplace_back(reader.number(), line);
    bytes += line.size();
    reader.skip();
  }
  return FileKind::unknown;
}

std::string_view to_string(FileKind kind) {
  return std::array{"an ibnetdiscover or ibsim file",
                    "a subnet list",
                    "the output of ibnetdiscover -p",
                    "the output of iblinkinfo",
                    "a dump of forwarding tables",
                    "an fdbs file",
                    "an mcfdbs file",
                    "a dump of SL-to-VL tables",
                    "a path-SL file",
                    "Weft's path SLs",
                    "a .db_csv file",
                    "a .net_dump file",
                    "a CSV of cables",
                    "a file of adaptive groups",
                    "a list of port counters",
                    "a .cables file",
                    "a .net_dump_ext file",
                    "a GraphML file",
                    "a GML file",
                    "an anynet file",
                    "no format that Weft reads"}
      .at(static_cast<std::size_t>(kind));
}

}  // namespace weft
