#include "formats/fabric/fabric_reader.hpp"

#include <fmt/format.h>

#include <weft/text.hpp>
#include "formats/fabric/link_list.hpp"
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/text/file_kind.hpp"

namespace weft {

namespace {

Cabling read_as_graph(LineReader& reader, FileKind kind, const NumberedLines& skipped, std::uint32_t hosts) {
  if (kind == FileKind::graphml) return cabling_of(parse_graphml(reader), reader, hosts);
  if (kind == FileKind::gml) return cabling_of(parse_gml(reader), reader, hosts);
  if (kind != FileKind::unknown) reader.fail(fmt::format("this is {}, not a fabric", to_string(kind)));
  std::optional<Cabling> cabling = read_edge_list(reader, skipped, hosts);
  if (cabling && reader.next())
    reader.fail(fmt::format("an edge list may have {} lines, and 64 MiB", grouped(most_sniffed_lines)));
  if (cabling) return std::move(*cabling);
  reader.fail(reader.number() == 0
                  ? "the file is empty"
                  : "found no Switch or Ca record: this is not the output of ibnetdiscover or iblinkinfo, one of "
                    "ibdiagnet's files, an ibsim file, a subnet list, a CSV of cables with its heading, GraphML, GML, "
                    "an adjacency matrix, or an edge list with two names on each line");
}

}  // namespace

Cabling read_graph(LineReader& reader, std::uint32_t hosts) {
  NumberedLines skipped;
  const FileKind kind = sniff(reader, skipped);
  if (kind != FileKind::graphml && kind != FileKind::gml && kind != FileKind::unknown)
    reader.fail(fmt::format("p= is for a graph with no ports, and this is {}", to_string(kind)));
  return read_as_graph(reader, kind, skipped, hosts);
}

Cabling read_fabric(LineReader& reader, const Fabric* delivered) {
  NumberedLines skipped;
  const FileKind kind = sniff(reader, skipped);
  if (kind == FileKind::net) return read_net(reader);
  if (kind == FileKind::subnet_list) return read_subnet_list(reader);
  if (kind == FileKind::port_list) return read_port_list(reader);
  if (kind == FileKind::link_info) return read_link_info(reader);
  if (kind == FileKind::db_csv) return read_db_csv(reader);
  if (kind == FileKind::net_dump) return read_net_dump(reader);
  if (kind == FileKind::cable_list) return read_cable_list(reader, delivered);
  if (kind == FileKind::anynet) return read_anynet(reader);
  return read_as_graph(reader, kind, skipped, 1);
}

}  // namespace weft
