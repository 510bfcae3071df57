#include "formats/fabric/fabric_reader.hpp"

#include <fmt/format.h>

#include "formats/fabric/cable_list.hpp"
#include "formats/fabric/link_list.hpp"
#include "formats/fabric/net_reader.hpp"
#include "formats/ibdiagnet/cabling.hpp"
#include "formats/text/file_kind.hpp"

namespace weft {

Cabling read_fabric(LineReader& reader) {
  const FileKind kind = sniff(reader);
  if (kind == FileKind::net) return read_net(reader);
  if (kind == FileKind::subnet_list) return read_subnet_list(reader);
  if (kind == FileKind::port_list) return read_port_list(reader);
  if (kind == FileKind::link_info) return read_link_info(reader);
  if (kind == FileKind::db_csv) return read_db_csv(reader);
  if (kind == FileKind::net_dump) return read_net_dump(reader);
  if (kind == FileKind::cable_list) return read_cable_list(reader);
  if (kind != FileKind::unknown) reader.fail(fmt::format("this is {}, not a fabric", to_string(kind)));
  reader.fail(reader.number() == 0
                  ? "the file is empty"
                  : "found no Switch or Ca record: this is not the output of ibnetdiscover or "
                    "iblinkinfo, one of ibdiagnet's files, an ibsim file, a subnet list or a CSV of cables");
}

}  // namespace weft
