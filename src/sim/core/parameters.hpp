#pragma once

// The model's parameters by name, for model files, flags, sweeps and results.

#include <span>
#include <variant>

#include <weft/model.hpp>

namespace weft::sim {

struct Parameter {
  std::string_view name;
  std::variant<bool Model::*, unsigned Model::*, double Model::*, Duration Model::*, LinkSpeed Model::*,
               BySize Model::*, std::vector<unsigned> Model::*, std::vector<Model::Link> Model::*>
      member;
  double lowest;
  double highest;
  std::string_view help;
};

// The highest value of a delay or a timer.
inline constexpr double longest_time = 100'000;

// Those of the network, those that each policy lists as its own, and those of the hosts.
std::span<const Parameter> parameters();

std::string value_text(const BySize& curve);

// Every parameter's value, as text that `set_parameter` reads back.
std::vector<std::pair<std::string, std::string>> parameter_values(const Model& model, const Fabric& fabric);

}  // namespace weft::sim
