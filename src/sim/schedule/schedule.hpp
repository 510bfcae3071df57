#pragma once

// Programs as messages and computations that wait for each other.

#include <span>
#include <weft/fabric.hpp>

namespace weft::sim {

inline constexpr std::size_t most_operations = 20'000'000;

struct Operation {
  enum class Kind : std::uint8_t { compute, send, receive };
  static constexpr std::uint32_t any = UINT32_MAX;

  Kind kind = Kind::compute;
  std::uint8_t cpu = 0;    // each does one computation at a time
  std::uint32_t peer = 0;  // a rank of the job
  std::uint32_t tag = 0;
  std::uint64_t amount = 0;  // bytes, or ns of computing
};

struct Rank {
  struct Order {
    std::uint32_t earlier;
    std::uint32_t later;
    bool needs_only_start = false;
  };
  std::vector<Operation> operations;
  std::vector<Order> orders;
};

struct Job {
  std::string name;
  std::vector<Rank> ranks;
  std::vector<EndpointId> hosts{};  // of each rank
};

// Jobs that start together. No two ranks share a host.
struct Schedule {
  std::vector<Job> jobs;
};

struct Collective {
  std::string_view name;
  std::string_view summary;
  void (*write)(Rank& rank, std::uint32_t own, std::uint32_t ranks, std::uint64_t bytes);
};
std::span<const Collective> collectives();
// Throws Refusal past the limit of operations.
Job job_of(const Collective& collective, std::size_t ranks, std::uint64_t bytes);

// Runs it with messages that take no time. Throws InputError, naming an operation, if it cannot end.
void require_ends(const Job& job);

}  // namespace weft::sim
