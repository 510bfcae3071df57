// Joins the IPoIB broadcast group, as a host's driver would. No stock tool sends such a request.
// Usage: join_group PORT_GUID, in decimal.

#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <array>
#include <cstring>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  umad_port_t own_port{};
  if (argc != 2 || umad_init() != 0 || umad_get_port(nullptr, 0, &own_port) != 0) return 2;
  const int port = umad_open_port(nullptr, 0);
  const int agent = umad_register(port, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, nullptr);
  std::vector<char> buffer(umad_size() + sizeof(umad_sa_packet));
  auto& request = *static_cast<umad_sa_packet*>(umad_get_mad(buffer.data()));
  request.mad_hdr.base_version = UMAD_BASE_VERSION;
  request.mad_hdr.mgmt_class = UMAD_CLASS_SUBN_ADM;
  request.mad_hdr.class_version = UMAD_SA_CLASS_VERSION;
  request.mad_hdr.method = UMAD_METHOD_SET;
  request.mad_hdr.tid = htobe64(1);
  request.mad_hdr.attr_id = htobe16(UMAD_SA_ATTR_MCMEMBER_REC);
  request.comp_mask =
      htobe64(UMAD_SA_MCM_COMP_MASK_MGID | UMAD_SA_MCM_COMP_MASK_PORT_GID | UMAD_SA_MCM_COMP_MASK_JOIN_STATE);

  umad_sa_mcmember_record record{};
  const std::array<std::uint64_t, 2> group{htobe64(0xff12401bffff0000U), htobe64(0xffffffffU)};
  const std::array<std::uint64_t, 2> own{htobe64(0xfe80000000000000U), htobe64(std::strtoull(argv[1], nullptr, 10))};
  std::memcpy(record.mgid, group.data(), sizeof(record.mgid));
  std::memcpy(record.portgid, own.data(), sizeof(record.portgid));
  record.scope_state = UMAD_SA_MCM_JOIN_STATE_FULL_MEMBER;
  std::memcpy(request.data, &record, sizeof(record));

  umad_set_addr(buffer.data(), static_cast<int>(own_port.sm_lid), 1, 0, static_cast<int>(UMAD_QKEY));
  int length = 256;
  if (umad_send(port, agent, buffer.data(), length, 5000, 0) != 0 || umad_recv(port, buffer.data(), &length, 5000) < 0)
    return 1;
  return request.mad_hdr.status == 0 ? 0 : 1;
}
