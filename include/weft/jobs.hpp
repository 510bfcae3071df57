#pragma once

// A slow job's cause and remedies, and pair tests that find a slow cable. Both need only the routes, of any engine.

#include <weft/diagnose.hpp>

namespace weft {

struct AdviceRequest {
  std::string source{};
  JobRequest job{};         // without hosts, every job of the file is shown
  std::string jobs_file{};  // the running jobs. One that shares a server with `job` is taken to be that job
  std::string spare{};      // a host list of servers that could stand in
  std::size_t pick = 0;     // if not 0, the job needs only this many of its hosts
  std::string node_name_map{};
  std::string jobs{};  // the text of a file of jobs, in place of `jobs_file`
};

struct JobAdvice {
  struct Judged {
    PlacedJob job;
    JobLoad load;  // beside the others
    double alone;  // its speed without them
  };
  struct Remedy {
    enum class Kind : std::uint8_t { order, swap, pick };
    Kind kind;
    Judged result;
    std::vector<std::string> out{};  // servers
    std::vector<std::string> in{};
  };

  Fabric fabric;
  Routing routing;
  std::optional<Judged> own{};
  std::vector<Judged> others{};    // judged only if there is no job of one's own
  std::vector<Remedy> remedies{};  // each is better than the one before, or as good and kinder to the others
  Faults faults{};                 // that counters show on its routes
};

JobAdvice advise(const AdviceRequest& request);
// On these routes, in place of the request's source.
JobAdvice advise(SavedRouting source, const AdviceRequest& request);
// A server on each line, in the order of the last remedy, or else of the job.
std::string hostfile_of(const JobAdvice& advice);

struct PairTest {
  std::size_t round = 0;  // from 1. Pairs of one round share no port and no link
  EndpointId source{};
  EndpointId target{};
};

// Those of one server with another count for all their rails.
struct PairResult {
  std::vector<std::pair<EndpointId, EndpointId>> pairs;
  std::optional<double> bandwidth{};  // in any one unit. 0 if the test failed, and nothing if it is missing
};

struct Probe {
  Fabric fabric;
  Routing routing;
  bool is_adaptive = false;  // a packet's way is then unknown, so only adapters and their cables can be told
  // A first plan, or after results the tests that would settle what they leave open.
  std::vector<PairTest> plan{};
  std::size_t testable_cables = 0;
  std::vector<ChannelId> untestable{};  // no route between the hosts uses these cables
  std::vector<Faults> alike{};          // cables that no test tells apart

  std::size_t results = 0;
  std::size_t slow_results = 0;  // failed ones too
  std::size_t missing_results = 0;
  std::size_t unexplained_results = 0;
  Faults findings{};  // the likeliest first
  struct Outcome {
    PairResult result;
    double share;  // of the usual bandwidth
    bool is_bad;   // slow, failed or missing
  };
  std::vector<Outcome> outcomes{};
};

// `hosts` is a Slurm host list, or empty for all.
Probe plan_pair_tests(const SavedRouting& source, const std::string& hosts = "");
Probe explain_pair_results(const SavedRouting& source, const std::vector<PairResult>& results,
                           const std::string& hosts = "");

// A plan with a column of bandwidths, or any list or matrix of them. Throws InputError for a host that the fabric
// lacks.
std::vector<PairResult> read_pair_results(const std::string& file, const Fabric& fabric);
// Runs each round in the simulator, and gives each test's Gb/s.
std::vector<double> simulate_pair_tests(const SavedRouting& source, const std::vector<PairTest>& plan,
                                        const Progress& progress = nullptr);
// With a column `gbps` if there are any.
std::string pair_tests_csv(const Fabric& fabric, const std::vector<PairTest>& plan,
                           const std::vector<double>& gigabits = {});

}  // namespace weft
