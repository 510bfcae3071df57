#pragma once

// A cluster as ibdiagnet would dump it, with all that makes a healthy real one look sick.

#include <filesystem>
#include <map>

#include <weft/diagnose.hpp>

namespace weft::test {

class MadeUpCluster {
 public:
  // Servers have restarted, and some are off. The leaves share one name, and began to count at two times. Some adapters
  // are numbered otherwise or have no name, and some counters are stuck, below zero, or 0 beside their twins.
  MadeUpCluster(const std::string& spec, std::uint64_t seed);

  // On a cable that has none yet. It is there from the start, and grows with each day. Returns the cable's number.
  std::size_t plant(FaultKind kind);
  void mend(std::size_t cable) { links_[cable].fault.reset(); }
  void pass_a_day();
  // The files .db_csv, .cables and .net_dump_ext.
  void write(const std::filesystem::path& folder) const;

  std::size_t cable_count() const { return links_.size(); }
  std::string day() const;
  // The cable that a finding is about, if any.
  std::optional<std::size_t> cable_of(const Fault& fault) const;

 private:
  struct End {
    std::uint64_t downs = 0, symbols = 0, receives = 0, recoveries = 0, inactive = 0, discards = 0, stalls = 0;
    bool has_zero_twins = false;
    bool has_negative_twin = false;
  };
  struct Link {
    std::array<End, 2> ends{};  // the first is a switch's
    bool is_down = false;
    std::optional<FaultKind> fault{};
    std::size_t side = 0;  // that has it
  };

  void age_servers();
  void restart(std::size_t cable, std::uint64_t times);
  void worsen(Link& link, std::uint64_t days);
  void write_db_csv(Output& out) const;
  void write_counters(Output& out) const;
  void write_modules(Output& out) const;
  void write_error_rates(Output& out) const;
  template <class Visit>
  void each_end(Visit visit) const;

  Random random_;
  Cabling cabling_;
  std::vector<Link> links_;  // of each cable
  std::map<std::string, std::vector<std::size_t>> servers_;
  IdVector<NodeId, unsigned> days_up_;
  int days_ = 0;
};

}  // namespace weft::test
