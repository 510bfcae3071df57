// Weft's own compact form of the path SLs; see docs/formats.md.

#include "formats/tables/table_files.hpp"

#include <weft/text.hpp>
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// The rest of the next line, which must start with `keyword`.
Scanner expect_line(LineReader& reader, std::string_view keyword) {
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    if (!line.take(keyword))
      reader.fail(fmt::format("expected a '{}' line, found {}", keyword, excerpt(reader.line())));
    return line;
  }
  reader.fail(fmt::format("expected a '{}' line: the file is truncated", keyword));
}

void read_ports(LineReader& reader, const Fabric& fabric, PathSls& sls) {
  std::unordered_map<Guid, EndpointId> unlisted = endpoints_by_guid(fabric);
  sls.source_class.resize(fabric.endpoints.size());
  sls.target_class.resize(fabric.owner.size());
  while (!unlisted.empty()) {
    Scanner line = expect_line(reader, "port");
    const auto port = unlisted.extract(line.integer<Guid>(16).value_or(0));
    if (!port) reader.fail("this port GUID is listed twice, or is not in the fabric");
    const auto next_class = [&] {
      const std::uint32_t value = line.integer<std::uint32_t>().value_or(sls.class_count);
      if (value >= sls.class_count) {
        reader.fail(
            fmt::format("expected a class below {} for the port, then one for each of its LIDs", sls.class_count));
      }
      return SlClass{value};
    };
    sls.source_class[port.mapped()] = next_class();
    for (TargetId target : fabric.endpoints[port.mapped()].targets) sls.target_class[target] = next_class();
  }
}

}  // namespace

void write_sl_classes(Output& out, const Fabric& fabric, const PathSls& sls) {
  out.print("# Path SLs by class. With no classes, every path has SL 0.\nclasses {}\n", sls.class_count);
  for (EndpointId id : sls.source_class.ids()) {
    out.print("port 0x{:016x} {}", fabric.endpoints[id].address.port_guid, raw(sls.source_class[id]));
    for (TargetId target : fabric.endpoints[id].targets) out.print(" {}", raw(sls.target_class[target]));
    out.write("\n");
  }
  for (SlClass from : id_range<SlClass>(0, sls.class_count)) {
    std::string digits;
    for (SlClass to : id_range<SlClass>(0, sls.class_count)) digits += "0123456789abcdef"[sls.sl(from, to)];
    out.print("from {} {}\n", raw(from), digits);
  }
}

PathSls read_sl_classes(LineReader& reader, const Fabric& fabric) {
  PathSls sls;
  const auto count = expect_line(reader, "classes").integer<std::uint32_t>();
  if (!count || *count > highest_lid) reader.fail("expected a number of classes, at most 49,151");
  sls.class_count = *count;
  if (*count > 0) read_ports(reader, fabric, sls);
  for (std::uint32_t from = 0; from < *count; ++from) {
    Scanner line = expect_line(reader, "from");
    if (line.integer<std::uint32_t>() != from || line.rest().size() != *count) {
      reader.fail(fmt::format("expected 'from {}' and {} hexadecimal digits", from, *count));
    }
    for (const char& digit : line.rest()) {
      const auto sl = parse_integer<Sl>({&digit, 1}, 16);
      if (!sl) reader.fail(fmt::format("{} is not a hexadecimal SL", excerpt({&digit, 1})));
      sls.between.push_back(*sl);
    }
  }
  while (reader.next()) {
    if (!reader.line().empty() && !reader.line().starts_with('#'))
      reader.fail(fmt::format("expected nothing after the last class, found {}", excerpt(reader.line())));
  }
  return sls;
}

}  // namespace weft
