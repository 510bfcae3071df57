// Forwarding and SL-to-VL tables in binary, about a byte for each entry; see docs/formats.md.

#include "formats/tables/table_files.hpp"

#include <bit>

#include <weft/error.hpp>

#include "formats/tables/table_text.hpp"

namespace weft {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "weft-tables\n";

// Tells a changed or misplaced byte. Stored in files, so it must not change.
class Checksum {
 public:
  void add(std::span<const char> bytes) {
    for (std::size_t first = 0; first < bytes.size(); first += sizeof value_) {
      std::uint64_t word = 0;
      std::copy_n(&bytes[first], std::min(sizeof word, bytes.size() - first), reinterpret_cast<char*>(&word));
      value_ = scramble(value_ ^ word) + 1;
    }
  }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

template <class Number>
std::span<char> bytes_of(Number& number) {
  return {reinterpret_cast<char*>(&number), sizeof number};
}

struct Run {
  std::uint64_t length = 0;
  SlToVl table{};
};

// Each switch's turns between cabled ports, then the tables of the adapters on it. An adapter's has no way out.
template <class Visit>
void each_lane_table(const Fabric& fabric, Visit visit) {
  for (SwitchId at : fabric.switches.ids()) {
    const std::vector<Port> ports = connected_ports(fabric, at);
    for (Port in : ports) {
      for (Port out : std::span(ports).subspan(1)) visit(at, in, out);
      if (in != 0 && fabric.socket(at, in).endpoint != no_id<EndpointId>) visit(at, in, Port{0});
    }
  }
}

}  // namespace

void write_compact_tables(Output& out, const Fabric& fabric, const Routing& routing) {
  Checksum checksum;
  const auto write = [&](std::span<const char> bytes) {
    checksum.add(bytes);
    out.write({bytes.data(), bytes.size()});
  };
  write(signature);
  for (TargetId target : targets_in_lid_order(fabric)) {
    Lid lid = fabric.lid(target);
    write(bytes_of(lid));
    write({reinterpret_cast<const char*>(routing.tables.tree(target).data()), fabric.switches.size()});
  }
  Run run;
  each_lane_table(fabric, [&](SwitchId at, Port in, Port leaving) {
    const SlToVl table =
        leaving == 0 ? routing.lanes.at_source(fabric.socket(at, in).endpoint) : routing.lanes.at_turn(at, in, leaving);
    if (run.length > 0 && table != run.table) write(bytes_of(run));
    run = {table == run.table ? run.length + 1 : 1, table};
  });
  if (run.length > 0) write(bytes_of(run));
  std::uint64_t sum = checksum.value();
  write(bytes_of(sum));
}

void read_compact_tables(std::istream& in, const std::string& name, const Fabric& fabric, Routing& routing) {
  const auto require = [&](bool sound) {
    if (!sound) throw InputError(name + ": the file is damaged, cut short, or of another fabric");
  };
  Checksum checksum;
  const auto read = [&](std::span<char> bytes) {
    require(in.read(bytes.data(), static_cast<std::streamsize>(bytes.size())).good());
    checksum.add(bytes);
  };
  std::string start(signature.size(), 0);
  read(start);
  require(start == signature);
  routing.tables = ForwardingTables(fabric);
  for (TargetId target : targets_in_lid_order(fabric)) {
    Lid lid = 0;
    read(bytes_of(lid));
    require(lid == fabric.lid(target));
    read({reinterpret_cast<char*>(routing.tables.tree(target).data()), fabric.switches.size()});
  }
  Run run;
  each_lane_table(fabric, [&](SwitchId at, Port entering, Port out) {
    if (run.length == 0) read(bytes_of(run));
    require(run.length-- > 0);
    out == 0 ? routing.lanes.set_source(fabric, fabric.socket(at, entering).endpoint, run.table)
             : routing.lanes.set_turn(fabric, at, entering, out, run.table);
  });
  const std::uint64_t expected = checksum.value();
  std::uint64_t sum = 0;
  read(bytes_of(sum));
  require(run.length == 0 && sum == expected && in.peek() == EOF);
}

}  // namespace weft
