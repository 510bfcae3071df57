// Slim Fly (Besta and Hoefler, SC 2014) is the graph of McKay, Miller and Siran over the finite field of q elements.
// Half of its switches are the points (x, y) of a plane and half are the lines y = mx + c. A point is linked to the
// lines through it, and to the points above it whose y differs by a member of a set X. Parallel lines are linked
// likewise, by a multiple of X. Any two switches are then at most two hops apart.
#include <fmt/format.h>

#include <algorithm>

#include "topology/generate/topologies.hpp"

namespace weft {
namespace {

// An element is a polynomial over the prime, written as the digits of a number.
struct FiniteField {
  std::uint32_t size;
  std::uint32_t prime;
  std::vector<std::uint32_t> powers{};  // of an element that generates all but 0

  // a + times * b
  std::uint32_t sum(std::uint32_t a, std::uint32_t b, std::uint32_t times = 1) const {
    std::uint32_t result = 0;
    for (std::uint32_t place = 1; place < size; place *= prime)
      result += (a / place + times * (b / place)) % prime * place;
    return result;
  }

  std::uint32_t product(std::uint32_t a, std::uint32_t b) const {
    const auto logarithm = [&](std::uint32_t of) {
      return static_cast<std::size_t>(std::ranges::find(powers, of) - powers.begin());
    };
    return a == 0 || b == 0 ? 0 : powers[(logarithm(a) + logarithm(b)) % powers.size()];
  }
};

// Tries each rule for reducing the highest power of x, until the powers of x run through the whole field.
FiniteField field_of(std::uint32_t size, std::uint32_t prime) {
  FiniteField field{size, prime};
  for (std::uint32_t reduced = 1;; ++reduced) {
    field.powers.clear();
    std::uint32_t power = 1;
    do {
      field.powers.push_back(power);
      power = field.sum(power * prime % size, reduced, power * prime / size);
    } while (power != 1 && field.powers.size() < size);
    if (field.powers.size() == size - 1) return field;
  }
}

Graph build_slim_fly(const FiniteField& field, std::uint32_t hosts) {
  const std::uint32_t q = field.size;
  Graph graph;
  for (std::uint32_t i = 0; i < 2 * q * q; ++i)
    graph.switches.push_back({fmt::format("{}{}-{}", i < q * q ? "point" : "line", i / q % q, i % q), hosts});
  for (std::uint32_t i = 0; i < (q + 1) / 2 - (q % 4 == 1 ? 1 : 0); ++i) {
    // X has the even powers. Where -1 is an odd one, the second half is odd, so that X has each member's negative.
    const std::uint32_t exponent = 2 * i - (q % 4 == 3 && 4 * i > q ? 1 : 0);
    for (std::uint32_t at = 0; at < 2 * q * q; ++at) {
      const std::uint32_t other = at - at % q + field.sum(at % q, field.powers[(exponent + at / (q * q)) % (q - 1)]);
      if (at < other) graph.links.emplace_back(at, other);
    }
  }
  for (std::uint32_t x = 0; x < q; ++x) {
    for (std::uint32_t m = 0; m < q; ++m) {
      const std::uint32_t rise = field.product(m, x);
      for (std::uint32_t c = 0; c < q; ++c) graph.links.emplace_back(x * q + field.sum(rise, c), (q + m) * q + c);
    }
  }
  return graph;
}

}  // namespace

GraphPlan plan_slim_fly(SpecArguments& arguments) {
  const std::uint32_t q = arguments.number("q", 3, 169);
  std::uint32_t prime = 2;
  while (q % prime != 0) ++prime;
  std::uint32_t rest = q;
  while (rest % prime == 0) rest /= prime;
  if (rest != 1) arguments.fail("q must be a power of a prime, such as 5, 7, 8, 9 or 11");
  const std::uint32_t degree = q + (q + 1) / 2 - (q % 4 == 1 ? 1 : 0);
  const std::uint32_t hosts = arguments.number("p", 0, highest_port, (degree + 1) / 2);
  return {2.0 * q * q, 2.0 * q * q * hosts, 1.0 * q * q * degree,
          [=] { return build_slim_fly(field_of(q, prime), hosts); }};
}

}  // namespace weft
