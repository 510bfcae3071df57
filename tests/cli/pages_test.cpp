#include <fmt/format.h>
#include <gmock/gmock.h>

#include "rig/browser.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Lists what is wrong with any page, given the JSON that its command has printed.
constexpr const char* page_audit = R"(
  const faults = [];
  const at = (path) => path.split("/").reduce((part, key) => part[key], printed);
  const number = (text) => Number(text.replace(/,/g, "").match(/(\d+)( rows?)?$/)[1]);
  for (const each of all("[data-key]")) if (number(each.textContent) !== at(each.dataset.key)) faults.push(each.dataset.key);
  for (const each of all("[data-rows]")) if (number(each.textContent) !== at(each.dataset.rows).length) faults.push(each.dataset.rows);
  if (all("[data-key]").length < 3) faults.push("no figures");
  const { view, model } = explorer;
  if (model.switches.length !== printed.switches || model.hosts.length !== printed.hosts) faults.push("the picture's counts");
  model.data.arrangements.forEach((_, i) => {
    view.scene.arrange(i);
    const { project, width, height } = view.frame();
    const places = view.scene.places.map(project);
    if (!places.every(({ x, y }) => x > 1 && y > 1 && x < width - 1 && y < height - 1)) faults.push("outside the frame");
    if (new Set(places.map(({ x, y }) => `${x} ${y}`)).size < places.length) faults.push("on top of each other");
  });
  if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the window");
  explorer.choose(model.switches[0]);
  type(explorer.search, "onerror");
  if (all("img").length > 0 || !document.title.startsWith("Weft")) faults.push("a name has become markup");
  if (/NaN|undefined|-0\.0+%/.test(all("h1, dd, td, p").map((each) => each.textContent).join())) faults.push("a bad figure");
  return [all("h1")[0].className, ...faults].join(", ");
)";

std::string audit_of(const Sandbox& sandbox, const std::string& command, unsigned width = 1300) {
  const Outcome outcome = sandbox.run("rm -f page.html; weft " + command + " --json --html page.html");
  std::string json;
  for (char letter : outcome.out) letter == '<' ? json += "\\u003c" : json += letter;
  return ask_page(sandbox, "page.html", "const printed = " + json + ";" + page_audit, width);
}

struct PageCase {
  const char* command;
  const char* mood;
};

class EveryPage : public testing::TestWithParam<PageCase> {};

TEST_P(EveryPage, ShowsTheJsonAndIsGreenOnlyForGoodNews) {
  const Sandbox sandbox;
  sandbox.output(R"(hostile() { sed -E 's,# "[^"]*",# "</script><img src=x onerror=document.title=1>",'; }
    weft gen torus:5x5 | hostile >whole.net; weft gen torus:5x5 --fail-links 2 --fail-switches 1 | hostile >damaged.net
    weft gen mesh:6 --fail-links 2 >pieces.net; weft route whole.net --engine weave -o new; weft route whole.net --engine updown -o old
    weft route whole.net --engine minhop --allow-loops -o looping || [ $? = 1 ]
    ln -s ')" WEFT_SOURCE_DIR "/examples/ibdiagnet2' .");
  // Every other page gets a phone's window.
  const unsigned width = std::string_view(GetParam().command).size() % 2 == 0 ? 1300 : 400;
  EXPECT_EQ(audit_of(sandbox, GetParam().command, width), GetParam().mood) << GetParam().command;
}

INSTANTIATE_TEST_SUITE_P(Commands, EveryPage,
                         testing::ValuesIn(std::vector<PageCase>{
                             {"info rails:servers=64,rails=4,k=16", "good"},
                             {"info damaged.net", "warn"},
                             {"check new", "good"},
                             {"check looping", "bad"},
                             {"route pieces.net", "warn"},
                             {"diff old new", "warn"},
                             {"diff whole.net damaged.net", "warn"},
                             {"update looping new", "warn"},
                             {"compare whole.net --engines minhop,weave,dla", "good"},
                             {"whatif new --each-switch", "warn"},
                             {"health ibdiagnet2", "warn"},
                             {"sim looping --load 1 --set buffer_flits=65", "bad"},
                             {"sim new --load 0.1,0.2 --cycles 30000", "good"}}));

TEST(Page, OfSeleneIsSmallAndHasEverySwitch) {
  const std::optional<std::string> path = real_fabric("selene-compute.net");
  if (!path) GTEST_SKIP();
  const Sandbox sandbox;
  EXPECT_EQ(audit_of(sandbox, "route '" + *path + "'"), "good");
  EXPECT_LT(file_size(sandbox / "page.html"), 3'000'000U);
  EXPECT_THAT(sandbox.run("weft info '" + *path + "'").out,
              HasSubstr("203 + 321 + 140 switches from the leaves up, and 2"));
}

TEST(Page, StepsThroughALoopSearchesAndClears) {
  const Sandbox sandbox;
  sandbox.output("weft route torus:7,p=9 --engine minhop --html page.html || [ $? = 1 ]");
  EXPECT_THAT(
      ask_page(sandbox, "page.html", R"(
    all("#forward")[0].click();
    const seen = [all("#forward + span")[0].textContent];
    for (const query of ["hca", '"node0003 HCA"', "0200:0000:0200:0007"]) {
      type(explorer.search, query);
      seen.push(explorer.found.querySelector(".note").textContent);
    }
    seen.push(explorer.details.querySelector("h2").textContent);
    dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
    explorer.view.canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "+" }));
    return [...seen, explorer.details.children.length, explorer.view.zoom.scale].join("|");)"),
      AllOf(testing::StartsWith("2 of 7: "), HasSubstr("|25 of 63 rows|1 row|1 row|s0 (0x0200000001000000)|0|1.6")));
}

TEST(Page, ShowsThePathThatTheCommandDoes) {
  const Sandbox sandbox;
  // Some ports are past 64.
  sandbox.output("weft gen dragonfly:a=3,h=1,p=70 --fail-links 1 >f.net; weft route f.net -o r --html page.html");
  const std::string json = sandbox.run("weft path r node0001 node0800 --json").out;
  std::string hops;
  for (std::size_t i = 1; json_at(json, fmt::format("/paths/0/hops/{}/far_name", i)).find("node") == std::string::npos;
       ++i)
    hops += json_at(json, fmt::format("/paths/0/hops/{}/port", i)) + ' ';
  EXPECT_EQ(ask_page(sandbox, "page.html", R"(
    type(explorer.ends[0], "node0001");
    type(explorer.ends[1], "node0800");
    return [...explorer.details.querySelector("tbody").rows].map((row) => row.cells[1].textContent + " ").join("");)"),
            hops);
}

TEST(Page, TablesSortFilterAndSave) {
  const Sandbox sandbox;
  write_text(sandbox / "s", "fabric = torus:6\nrouting = updown ecube weave\nload = 0.2 1\ncycles = 20000\n");
  sandbox.output("weft sweep s -o out");
  EXPECT_EQ(ask_page(sandbox, "out/report.html", R"(
    const first = () => all("tbody tr").map((row) => row.cells[0].textContent).join();
    all("th button")[0].click();
    const sorted = first();
    type(all(".tools input")[0], "ecu");
    let saved;
    window.Blob = class { constructor([text]) { saved = text; } };
    URL.createObjectURL = () => "#";
    HTMLAnchorElement.prototype.click = () => {};
    all(".tools button")[0].click();
    return [sorted, first(), saved.split("\r\n").map((line) => line.split(",")[0])].join("|");)"),
            "weave,updown,ecube|ecube|\"routing\",\"ecube\",");
}

}  // namespace
}  // namespace weft::test
