#pragma once

// Programs as messages and computations that wait for each other, and the servers that they run on.

#include <span>
#include <weft/demand.hpp>

namespace weft::sim {

inline constexpr std::size_t most_operations = 20'000'000;

// What a training job sends a message for.
enum class Purpose : std::uint8_t { other, tensor, expert, pipeline, data };
inline constexpr std::size_t purpose_count = 5;

struct Operation {
  enum class Kind : std::uint8_t { compute, send, receive, collective };
  static constexpr std::uint32_t any_rank = UINT32_MAX;
  static constexpr std::uint64_t any_tag = UINT64_MAX;

  Kind kind = Kind::compute;
  Purpose purpose = Purpose::other;
  std::uint8_t nic = 0;        // one of the rank's own adapters
  std::uint8_t algorithm = 0;  // of a collective
  std::uint32_t cpu = 0;       // counted from 0 without gaps. Each does one thing at a time
  std::uint32_t peer = 0;      // a rank of the job, or for a collective one of its partitions
  std::uint64_t tag = 0;
  std::uint64_t amount = 0;  // bytes, or ns of computing
};

struct Order {
  std::uint32_t earlier;
  std::uint32_t later;
  bool needs_only_start = false;
};

struct Program {
  Program() = default;
  Program(std::vector<Operation> steps, std::span<const Order> orders);

  std::span<const Order> orders_after(std::uint32_t operation) const {
    return std::span(orders_).subspan(first_order_[operation], first_order_[operation + 1] - first_order_[operation]);
  }

  std::vector<Operation> operations;
  std::vector<std::uint32_t> awaited;  // by each operation, how many others
  std::vector<std::string> names;      // of the operations, if they have any
  std::uint32_t cpus = 1;

 private:
  std::vector<Order> orders_;
  std::vector<std::uint32_t> first_order_;
};

// Cuts a job's ranks into groups of `size`, whose members lie `stride` apart.
struct Partition {
  std::uint32_t size = 1;
  std::uint32_t stride = 1;
};

// Ranks fill one server after another. Those of a server divide its rails among them, or share them.
struct Placement {
  Servers servers;
  std::uint32_t per_server = 1;
  // Else a message first moves inside its server, to the rail on which it will arrive.
  bool crosses_rails = false;

  std::uint32_t seats() const { return static_cast<std::uint32_t>(servers.size()) * per_server; }
  std::uint32_t rails() const { return static_cast<std::uint32_t>(servers.front().size()); }
  std::uint32_t rails_each() const { return std::max(1U, rails() / per_server); }
  std::uint32_t rail_of(std::uint32_t rank, std::uint32_t nic) const {
    return rank % per_server * rails() / per_server + nic % rails_each();
  }
};

struct Job {
  std::string name;
  std::uint32_t ranks = 0;
  // Equally many consecutive ranks run each. A peer names a program, and means the rank that has the same place in it.
  std::vector<Program> programs{};
  std::vector<Partition> partitions{};
  bool is_training = false;  // its first CPU is a GPU, which only computes
  Placement placement{};

  std::uint32_t ranks_each() const { return ranks / static_cast<std::uint32_t>(programs.size()); }
};

// Jobs that start together. No two share a host.
struct Schedule {
  std::vector<Job> jobs;
};

}  // namespace weft::sim
