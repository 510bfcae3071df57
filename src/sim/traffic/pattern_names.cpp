// From the name of a traffic to its pattern: options, and mixes of several.
#include <fmt/format.h>

#include <weft/text.hpp>
#include "sim/schedule/collectives.hpp"
#include "sim/traffic/patterns.hpp"

namespace weft::sim {
namespace {

void read_option(std::string_view pattern, std::string_view option, PatternContext& context) {
  const std::string_view key = option.substr(0, option.find('='));
  const std::string_view value = option.substr(std::min(option.size(), key.size() + 1));
  if (key == "share" && (pattern == "hotspot" || pattern == "local")) {
    context.share = real_number("share", value, 0, 1);
  } else if (key == "hosts" && pattern == "hotspot") {
    context.hot_hosts = whole_number("hosts", value, 1, 1U << 20U);
  } else {
    throw InputError(
        fmt::format("the traffic {} has no option {}; hotspot takes hosts and share, and local takes share", pattern,
                    excerpt(key)));
  }
}

Pattern single_pattern(std::string_view text, PatternContext context) {
  std::string_view name = text.substr(0, text.find(':'));
  const std::string_view options = text.substr(name.size());
  if (name.starts_with("adv+") || name.starts_with("shift+")) {
    context.argument = whole_number(fmt::format("the i of {}i", name.substr(0, name.find('+') + 1)),
                                    name.substr(name.find('+') + 1), 1, 1U << 20U);
    name = name.substr(0, name.find('+'));
  }
  std::vector<std::string> names = names_of(patterns());
  for (const Algorithm& closed : collectives()) names.emplace_back(closed.name);
  if (one_of("traffic", name, names) >= patterns().size())
    throw InputError(fmt::format("the traffic {} has no options", name));
  const PatternKind& kind = find_named(patterns(), "traffic", name);
  if (!options.empty()) {
    for (std::string_view option : split(options.substr(1), ',')) read_option(kind.name, option, context);
  }
  if (context.hosts.size() < 2) throw Refusal("traffic needs at least two hosts");
  return kind.make(context);
}

// The hosts are dealt out to the parts in turn, so every group and switch gets its share of each.
Pattern mixed_pattern(std::string_view text, const PatternContext& context) {
  std::vector<Pattern> parts;
  std::vector<std::size_t> turns;
  std::vector<std::size_t> first_class;
  Pattern mix{IdVector<EndpointId, bool>(context.fabric.host_count), {}};
  for (std::string_view name : split(text, '/')) {
    const std::size_t star = name.find('*');
    const std::size_t weight =
        star == std::string_view::npos ? 1 : whole_number("a weight", name.substr(0, star), 1, 1000);
    name.remove_prefix(star + 1);
    if (std::ranges::count(names_of(collectives()), name) > 0)
      throw InputError("a closed workload cannot be part of a mix");
    turns.insert(turns.end(), weight, parts.size());
    const Pattern& part = parts.emplace_back(single_pattern(name, context));
    first_class.push_back(mix.classes.size());
    if (part.classes.empty()) mix.classes.emplace_back(name);
    for (const std::string& own : part.classes) mix.classes.push_back(fmt::format("{}, {}", name, own));
  }
  if (turns.size() > context.hosts.size())
    throw Refusal(fmt::format("the mix's weights add up to more than the {}", counted(context.hosts.size(), "host")));
  IdVector<EndpointId, std::size_t> part_of(context.fabric.host_count);
  for (std::size_t i = 0; i < context.hosts.size(); ++i) {
    const EndpointId host = context.hosts[i];
    part_of[host] = turns[i % turns.size()];
    mix.sends[host] = parts[part_of[host]].sends[host];
  }
  if (std::count(mix.sends.begin(), mix.sends.end(), true) == 0)
    throw Refusal("under this traffic no host has another to send to");
  mix.destination = [=](EndpointId from, Random& random) { return parts[part_of[from]].destination(from, random); };
  mix.share = [=](EndpointId from, EndpointId to) { return parts[part_of[from]].share(from, to); };
  mix.class_of = [=](EndpointId from, EndpointId to) {
    const Pattern& part = parts[part_of[from]];
    return first_class[part_of[from]] + (part.class_of ? part.class_of(from, to) : 0);
  };
  return mix;
}

}  // namespace

Pattern make_pattern(std::string_view name, PatternContext context) {
  return name.find('/') == std::string_view::npos ? single_pattern(name, std::move(context))
                                                  : mixed_pattern(name, context);
}

}  // namespace weft::sim
