// What a page shows, beside its command's text and JSON.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "rig/browser.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

// Lists what is wrong with any page, given what its command has printed.
constexpr const char* page_audit = R"(
  const faults = [];
  const banner = all("h1")[0];
  const at = (path) => path.split("/").reduce((part, key) => part[key], printed);
  const number = (text) => Number(text.replace(/,/g, "").match(/(\d+)( rows?)?$/)[1]);
  for (const each of all("[data-key]")) if (number(each.textContent) !== at(each.dataset.key)) faults.push(each.dataset.key);
  for (const each of all("[data-rows]")) if (number(each.textContent) !== at(each.dataset.rows).length) faults.push(each.dataset.rows);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the window");

  dispatchEvent(new Event("beforeprint"));
  const squeezed = (text) => text.replace(/\s+/g, " ").trim();
  const page = squeezed(all("h1, h2, p, dt, dd, th, td").map((each) => each.textContent).join(" "));
  const [headline, ...lines] = text.split("\n");
  if (squeezed(banner.textContent) !== squeezed(headline) || printed.headline !== headline) faults.push("another headline");
  const own = lines.filter((line) => !/^ +and [\d,]+ more, which/.test(line)).map((line) => line.replace(/^ *\d+\. |:$/g, ""));
  for (const part of own.flatMap((line) => line.split(/  +| \| /))) if (!page.includes(squeezed(part))) faults.push(`no "${part}"`);
  const warnings = errors.split("\n").filter((line) => line.startsWith("warning: ")).map((line) => line.slice(9));
  for (const warning of warnings) if (!page.includes(squeezed(warning))) faults.push(`no warning "${warning}"`);
  if (new Set(warnings).size < warnings.length || /\/tmp\//.test(errors)) faults.push("a needless warning");
  const badNews = /\b(lost|cut|dropped|too short|unsettled|saturated)\b|\b(LOST|DEADLOCK|UNSAFE|UNCHECKED|UNPROVEN|CHANGE|FINDING)/;
  const said = [headline, ...all("dd, td, p").map((each) => each.textContent)].join(" ").replace(/none of [^.]* is lost|no working pair is dropped/g, "");
  if (banner.className === "good" && (warnings.length > 0 || badNews.test(said) || all("tr.warn, tr.bad").length > 0)) faults.push("green");
  if (/NaN|undefined|-0\.0+%/.test(page)) faults.push("a bad figure");

  if (window.explorer) {
    const { view, model } = explorer;
    if (printed.switches && (model.switches.length !== printed.switches || model.hosts.length !== printed.hosts)) faults.push("the picture's counts");
    if (new Set(model.switches.map(({ name }) => name)).size < model.switches.length) faults.push("switches of one name");
    model.data.arrangements.forEach((_, i) => {
      view.scene.arrange(i);
      const { project, width, height } = view.frame();
      const places = view.scene.places.map(project);
      if (!places.every(({ x, y }) => x > 1 && y > 1 && x < width - 1 && y < height - 1)) faults.push("outside the frame");
      if (new Set(places.map(({ x, y }) => `${x} ${y}`)).size < places.length) faults.push("on top of each other");
    });
    explorer.choose(model.switches[0]);
    type(explorer.search, "onerror");
  }
  if (all("img").length > 0 || !document.title.startsWith("Weft")) faults.push("a name has become markup");
  return [banner.className || "plain", all("svg").length > 0 ? "with charts" : [], faults].flat().join(", ");
)";

std::string script_text(const std::string& text) {
  std::string literal;
  for (char letter : text)
    literal += std::string_view("<\"\\\n").find(letter) == std::string_view::npos ? std::string(1, letter)
                                                                                  : fmt::format("\\x{:02x}", letter);
  return '"' + literal + '"';
}

std::string audit_of(const Sandbox& sandbox, const std::string& command, unsigned width = 1300) {
  const std::string json = sandbox.run("weft " + command + " --json").out;
  const Outcome outcome = sandbox.run("weft " + command + " --html page.html");
  return ask_page(sandbox, "page.html",
                  fmt::format("const [printed, text, errors] = [JSON.parse({}), {}, {}];{}", script_text(json),
                              script_text(outcome.out), script_text(outcome.err), page_audit),
                  {.width = width});
}

struct PageCase {
  const char* command;
  const char* look;
  const char* says = "";
  const char* set_up = ":";
};

class EveryPage : public testing::TestWithParam<PageCase> {};

TEST_P(EveryPage, HasAllOfTheTextAndIsGreenOnlyForGoodNews) {
  const Sandbox sandbox;
  sandbox.output(R"(hostile() { sed -E 's,# "[^"]*",# "</script><img src=x onerror=document.title=1>",'; }
    weft gen torus:5x5 | hostile >whole.net; weft gen torus:5x5 --fail-links 2 --fail-switches 1 | hostile >damaged.net
    weft gen mesh:6 --fail-links 2 >pieces.net; weft route whole.net --engine weave -o new; weft route whole.net --engine updown -o old
    weft route whole.net --engine minhop --allow-loops -o looping || [ $? = 1 ]
    weft route fattree:k=4 -o tree
    ln -s ')" WEFT_SOURCE_DIR "/examples' .");
  const auto [command, look, says, set_up] = GetParam();
  sandbox.output(set_up);
  // Every other page gets a phone's window.
  EXPECT_EQ(audit_of(sandbox, command, std::string_view(command).size() % 2 == 0 ? 1300 : 400), look) << command;
  EXPECT_THAT(read_file(sandbox / "page.html"), HasSubstr(says));
}

INSTANTIATE_TEST_SUITE_P(
    Commands, EveryPage,
    testing::ValuesIn(std::vector<PageCase>{
        {"info rails:servers=64,rails=4,k=16", "good"},
        {"info damaged.net", "warn"},
        {"check new", "good"},
        {"check looping", "bad"},
        {"check dump.tgz", "warn", "", "tar czhf dump.tgz -C examples ibdiagnet2"},
        {"route pieces.net", "warn"},
        {"diff old new", "warn"},
        {"diff whole.net damaged.net", "warn"},
        {"update looping new", "warn"},
        {"update old ecube", "warn", "Warning: SLs CHANGE", "weft route whole.net --engine ecube -o ecube"},
        {"compare whole.net --engines minhop,auto,dla", "plain", "auto (weave) is the best"},
        {"whatif new --each-switch", "warn"},
        {"health examples/ibdiagnet2", "warn"},
        {"health --history dumps", "warn, with charts", "Findings over time",
         "mkdir dumps; for day in 1 2; do cp -rL examples/ibdiagnet2 dumps/2026-03-0$day; done; "
         "sed -i -E 's/20[0-9]{2}-[0-9]{2}-[0-9]{2}/2026-03-01/' dumps/*01/*"},
        {"path tree node0000 node0009", "good"},
        {"job tree --hosts 'node[0000,0004,0001,0008]' --jobs running", "warn", "% of the link that the job asks for",
         "echo node0002,node0006,node0003,node0012 all-to-all >running"},
        {"probe tree --results results.csv", "warn, with charts", "Slow tests",
         "weft probe tree -o plan.csv; sed '1s/$/,gbps/;2,$s/$/,99/;/node0003/s/99$/20/' plan.csv >results.csv"},
        {"sim looping --load 1 --set buffer_flits=65", "bad, with charts"},
        {"sim new --load 0.1,0.2", "good, with charts"},
        {"sim new --load 0.1,0.7 --cycles 3000 --traffic hotspot", "plain, with charts", "victims"},
        {"sim torus:5x5 --load 0.2 --cycles 60000 --fail s0-0:2 --set repair_delay=9000", "warn, with charts",
         "packets are lost. Stage "},
        {"sim rails:servers=8,rails=4,k=16 --traffic aicb:examples/small.aicb --fidelity flow", "good, with charts",
         "What the ranks do when"},
        {"sweep s -o out", "plain, with charts", "",
         "printf 'fabric = torus:6\\nload = 0.1 0.2 0.3\\ncycles = 9000' >s"},
        {"calibrate latency bandwidth", "good", "",
         "printf '# Size Latency (us)\\n8 1.2\\n65536 9\\n1048576 90\\n' >latency; printf '# Size Bandwidth (MB/s)\\n8 "
         "30\\n65536 11500\\n1048576 "
         "12000\\n' "
         ">bandwidth"},
        {"preflight examples/opensm.conf --opensm absent", "bad"}}));

TEST(Page, OfSeleneIsSmallAndHasEverySwitch) {
  const std::optional<std::string> path = real_fabric("selene-compute.net");
  if (!path) GTEST_SKIP();
  const Sandbox sandbox;
  EXPECT_EQ(audit_of(sandbox, "route '" + *path + "'"), "good");
  EXPECT_LT(file_size(sandbox / "page.html"), 3'000'000U);
  EXPECT_THAT(sandbox.run("weft info '" + *path + "'").out,
              HasSubstr("203 + 321 + 140 switches from the leaves up, and 2"));
}

TEST(Page, MarksSaturationOnlyWhereItWasShown) {
  const Sandbox sandbox;
  const auto page_of = [&](const std::string& options) {
    sandbox.output("weft sim torus:5x5 --html page.html " + options);
    return read_file(sandbox / "page.html");
  };
  EXPECT_THAT(page_of("--load 0.2,1"), HasSubstr(">saturation</text>"));
  const std::string unsettled = page_of("--load 0.05,0.95 --cycles 6000");
  EXPECT_THAT(unsettled, HasSubstr("the run was too short to tell at 0.950"));
  EXPECT_THAT(unsettled, testing::Not(HasSubstr(">saturation</text>")));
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
    return [...explorer.answer.querySelector("tbody").rows].map((row) => row.cells[1].textContent + " ").join("");)"),
            hops);
}

}  // namespace
}  // namespace weft::test
