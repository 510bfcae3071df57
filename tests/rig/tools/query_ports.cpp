// Reads many management attributes in one run, where smpquery would take a run for each port.
// Each line of input is an attribute, a modifier, a number of hops and the port of each, in decimal. Directed routes
// work while the tables lose LIDs. Each answer is its 64 bytes, as they are.

#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <cstdint>
#include <cstdio>
#include <vector>

int main() {
  if (umad_init() != 0) return 2;
  const int port = umad_open_port(nullptr, 0);
  const int agent = umad_register(port, UMAD_CLASS_SUBN_DIRECTED_ROUTE, 1, 0, nullptr);
  std::uint8_t hops = 0;
  std::uint16_t attribute = 0;
  std::uint32_t modifier = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a test writes them
  for (std::uint64_t number = 1; std::scanf("%hu %u %hhu", &attribute, &modifier, &hops) == 3; ++number) {
    std::vector<char> buffer(umad_size() + sizeof(umad_smp));
    auto& packet = *static_cast<umad_smp*>(umad_get_mad(buffer.data()));
    packet.base_version = UMAD_BASE_VERSION;
    packet.mgmt_class = UMAD_CLASS_SUBN_DIRECTED_ROUTE;
    packet.class_version = 1;
    packet.method = UMAD_METHOD_GET;
    packet.tid = htobe64(number);
    packet.attr_id = htobe16(attribute);
    packet.attr_mod = htobe32(modifier);
    packet.hop_cnt = hops;
    for (unsigned hop = 1; hop <= hops; ++hop) {
      // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a test writes them
      if (std::scanf("%hhu", &packet.initial_path[hop]) != 1) return 2;
    }
    constexpr std::uint16_t any_lid = 0xffff;
    constexpr std::uint16_t returning = 0x8000;
    packet.dr_slid = packet.dr_dlid = any_lid;
    umad_set_addr(buffer.data(), any_lid, 0, 0, 0);
    int length = sizeof packet;
    if (umad_send(port, agent, buffer.data(), length, 5000, 0) != 0 ||
        umad_recv(port, buffer.data(), &length, 5000) < 0 || umad_status(buffer.data()) != 0 ||
        (be16toh(packet.status) & ~returning) != 0) {
      std::fprintf(stderr, "no answer to line %lu\n", number);
      return 1;
    }
    std::fwrite(packet.data, 1, sizeof packet.data, stdout);
  }
}
