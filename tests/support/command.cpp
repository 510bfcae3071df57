#include "support/command.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace weft::test {

std::string json_at(const std::string& text, const std::string& pointer) {
  return nlohmann::json::parse(text).at(nlohmann::json::json_pointer(pointer)).dump();
}

double number_at(const std::string& text, const std::string& pointer) { return std::stod(json_at(text, pointer)); }

// It crashes after either verdict, so only its text counts.
bool ibdmchk_finds_no_loop(const Sandbox& sandbox, const std::string& folder, const std::string& flags) {
  const std::string said =
      sandbox
          .run(fmt::format("cd {} && ibdmchk -s subnet.lst -f fdbs -m mcfdbs -c paths.psl -d sl2vl.dump {}", folder,
                           flags))
          .out;
  const bool clean = occurrences(said, "no credit loops found") > 0;
  if (!clean && occurrences(said, "credit loops in routing") == 0) throw std::runtime_error("no verdict: " + said);
  return clean;
}

}  // namespace weft::test
