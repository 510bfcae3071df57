// Reads many management attributes in one run, where smpquery would take a run for each port.
// Each line of input is a LID, an attribute and a modifier, in decimal. Each answer is its 64 bytes, as they are.

#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <cstdint>
#include <cstdio>
#include <vector>

int main() {
  if (umad_init() != 0) return 2;
  const int port = umad_open_port(nullptr, 0);
  const int agent = umad_register(port, UMAD_CLASS_SUBN_LID_ROUTED, 1, 0, nullptr);
  int lid = 0;
  std::uint16_t attribute = 0;
  std::uint32_t modifier = 0;
  for (std::uint64_t number = 1; std::scanf("%d %hu %u", &lid, &attribute, &modifier) == 3; ++number) {
    std::vector<char> buffer(umad_size() + sizeof(umad_smp));
    auto& packet = *static_cast<umad_smp*>(umad_get_mad(buffer.data()));
    packet.base_version = UMAD_BASE_VERSION;
    packet.mgmt_class = UMAD_CLASS_SUBN_LID_ROUTED;
    packet.class_version = 1;
    packet.method = UMAD_METHOD_GET;
    packet.tid = htobe64(number);
    packet.attr_id = htobe16(attribute);
    packet.attr_mod = htobe32(modifier);
    umad_set_addr(buffer.data(), lid, 0, 0, 0);
    int length = sizeof packet;
    if (umad_send(port, agent, buffer.data(), length, 5000, 0) != 0 ||
        umad_recv(port, buffer.data(), &length, 5000) < 0 || umad_status(buffer.data()) != 0 || packet.status != 0) {
      std::fprintf(stderr, "no answer from LID %d for attribute %u, modifier %u\n", lid, attribute, modifier);
      return 1;
    }
    std::fwrite(packet.data, 1, sizeof packet.data, stdout);
  }
}
