// How large a fabric's report is, and how long headless Chromium takes to open it, search it and zoom it.
#include <fmt/format.h>

#include "rig/browser.hpp"

namespace weft::test {
namespace {

// Reading a pixel and a size makes the browser finish its drawing and its layout. Each figure is the worst of its
// tries.
constexpr const char* timing = R"(
  const settle = () => explorer.view.canvas.getContext("2d").getImageData(0, 0, 1, 1) && document.body.offsetHeight;
  const timed = (action) => {
    const start = performance.now();
    action();
    settle();
    return performance.now() - start;
  };
  settle();
  const open = performance.now();
  const queries = ["0", "1", "mlx", explorer.model.hosts.at(-1).name, explorer.model.switches[7].guid];
  const search = Math.max(...queries.map((query) => timed(() => type(explorer.search, query))));
  const zoom = Math.max(...[2, 2, 2, 0.5, 0].map((factor) => timed(() => explorer.view.zoomBy(factor))));
  return `opens in ${Math.round(open)} ms, searches in ${Math.round(search)} ms, zooms in ${Math.round(zoom)} ms`;
)";

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: page_speed FABRIC...");
  for (int i = 1; i < argc; ++i) {
    const weft::test::Sandbox sandbox;
    const std::string fabric = std::filesystem::exists(argv[i]) ? std::filesystem::absolute(argv[i]).string() : argv[i];
    sandbox.output(fmt::format("weft route '{}' --html page.html", fabric));
    fmt::print("{}: {:.2f} MB, {}\n", argv[i], static_cast<double>(file_size(sandbox / "page.html")) / 1e6,
               weft::test::ask_page(sandbox, "page.html", weft::test::timing));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
