// What a reader does on a page, in each browser and in a wide and a narrow window.

#include <gtest/gtest.h>

#include "rig/browser.hpp"

namespace weft::test {
namespace {

// A script calls `expect`, and the answer is all that was not as expected.
constexpr const char* tools = R"(
  const wrong = [];
  const expect = (what, found, wanted = true) => String(found) === String(wanted) || wrong.push(`${what}: ${found}`);
  const texts = (selector) => all(selector).map((each) => each.textContent);
  const button = (text, within = document) => [...within.querySelectorAll("button")].find((each) => each.textContent === text);
  const pick = (label, position) => {
    const select = all("label").find((each) => each.textContent.startsWith(label)).querySelector("select");
    Object.assign(select, { selectedIndex: position }).dispatchEvent(new Event("change"));
  };
  const isInView = (element) => {
    const { top, left } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + 8, top + 8));
  };
  const saved = (table) => {
    const file = {};
    window.Blob = class { constructor([text]) { file.lines = text.split("\r\n"); } };
    URL.createObjectURL = () => "#";
    HTMLAnchorElement.prototype.click = function () { file.name = this.download; };
    button("Save as CSV", table).click();
    return file;
  };
  const { view, answer, ends, search } = explorer;
)";

class Reader : public testing::TestWithParam<Window> {
 protected:
  // The last of the commands gets --html.
  static std::string faults_on(const std::string& commands, const std::string& script, const std::string& before = "") {
    const Sandbox sandbox;
    sandbox.output(commands + " --html page.html || [ $? = 1 ]");
    return ask_page(sandbox, "page.html", tools + script + "return wrong.join('; ');", GetParam(), before);
  }
};

TEST_P(Reader, FindsHostsPathsAndPorts) {
  EXPECT_EQ(faults_on("weft route rails:servers=64,rails=4,k=16", R"(
    const named = (lid) => explorer.model.hosts.find((host) => host.lid === lid).name;
    type(ends[0], "lid=19");
    type(ends[1], "lid=200");
    expect("by LID", texts("aside h2")[0], `From ${named(19)} to ${named(200)}`);
    expect("the path is in view", isInView(all("aside h2")[0]));
    type(ends[0], "node0001");
    type(ends[1], "NODE0040 mlx5_2");
    expect("the rail of the other end", texts("aside h2")[0], "From node0001 mlx5_2 to node0040 mlx5_2");
    type(ends[1], "node0040");
    pick("Rail", 3);
    expect("the chosen rail", texts("aside h2")[0], "From node0001 mlx5_3 to node0040 mlx5_3");
    type(ends[1], "node004");
    expect("a part of a name", answer.textContent.startsWith("No host is named node004."));

    const count = (query) => (type(search, query), texts("aside .note")[0]);
    expect("one LID", count("lid=19"), "1 row");
    expect("the path is gone", [ends[0].value, texts("aside h2").length], ",2");
    expect("a GUID with colons", count("0200:0000:0200:0007"), "1 row");
    expect("many", count("mlx5_1"), "25 of 64 rows");
    expect("the first answer is gone", texts("aside h2"), "Found");
    expect("matches are in view", isInView(all("aside h2")[0]));
    const [picture, side] = [view.canvas, answer].map((each) => each.getBoundingClientRect());
    expect("side by side", side.left >= picture.right, innerWidth > 900);
    all("aside tbody tr")[3].lastChild.click();
    expect("a click in the last cell", texts("aside h2")[0].startsWith("unit0-rail1"));

    const wheel = (ctrlKey) => view.canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -800, ctrlKey, cancelable: true }));
    expect("the wheel scrolls", [wheel(false), view.zoom.scale], "true,1");
    expect("with Ctrl it zooms", [wheel(true), view.zoom.scale], "false,4");
    type(search, "node0063 mlx5_3");
    const { project, width, height } = view.frame();
    const place = project(view.scene.places[view.highlights.focus[0].from.id]);
    expect("it moves to what was found", [view.zoom.scale, place.x > 0 && place.x < width && place.y > 0 && place.y < height], "4,true");
    view.canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "0" }));
    scrollTo(0, 0);
    const [box, at] = [view.canvas.getBoundingClientRect(), view.frame().project(view.scene.places[0])];
    view.canvas.dispatchEvent(new MouseEvent("click", { clientX: box.left + at.x, clientY: box.top + at.y }));
    expect("a click on a switch", [texts("aside h2")[0].startsWith(explorer.model.switches[0].name), isInView(all("aside h2")[0])], "true,true");
    dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
    expect("Escape clears", texts("aside h2"), "");

    expect("the theme is remembered", getComputedStyle(document.documentElement).colorScheme, "dark");
    const ink = () => view.canvas.toDataURL();
    const dark = ink();
    dispatchEvent(new Event("beforeprint"));
    const printed = ink();
    dispatchEvent(new Event("afterprint"));
    expect("dark again after printing", ink() === dark);
    button("Light or dark").click();
    expect("paper is light", [printed === ink(), printed === dark], "true,false");
    expect("the choice is kept", localStorage.getItem("weft-theme"), "light");)",
                      "localStorage.setItem('weft-theme', 'dark')"),
            "");
}

TEST_P(Reader, SortsFiltersSavesAndPrints) {
  EXPECT_EQ(faults_on("weft whatif torus:4x4,p=18", R"(
    const [failures, links] = all(".listing");
    const filter = (table, text) => (type(table.querySelector("input"), text), table.querySelector(".note").textContent);
    expect("yes", filter(failures, "yes"), "25 of 32 rows");
    const load = links.querySelector("tbody tr").lastChild.textContent;
    expect("a grouped figure", [load.includes(","), filter(links, load).startsWith("0 of")], "true,false");
    expect("the same without its comma", filter(links, load.replace(",", "")), filter(links, load));
    expect("no hidden value", filter(failures, "true"), "0 of 32 rows");
    filter(failures, "");

    const [one, other] = [saved(failures), saved(links)];
    expect("names", [one.name, other.name], "asked-failures.csv,asked-busiest-links.csv");
    expect("plain values", [one.lines.length, one.lines[0].includes('"harm"'), /%|\d,\d{3}"/.test(one.lines[1])], "34,true,false");
    expect("a plain number", other.lines[1].endsWith("," + load.replace(",", "")));

    const wide = failures.querySelector(".wide");
    wide.style.maxWidth = "380px";
    wide.scrollLeft = 300;
    expect("the names stay", [wide.scrollLeft, Math.round(wide.querySelector("td").getBoundingClientRect().left - wide.getBoundingClientRect().left)], "300,0");
    const row = failures.querySelectorAll("tbody tr")[5];
    row.lastChild.click();
    expect("a row is shown beside the picture", [texts("aside dd")[0] === row.firstChild.textContent, isInView(all("aside dt")[0])], "true,true");
    expect("with its cable", Boolean(view.highlights.focus[0].to));
    dispatchEvent(new Event("beforeprint"));
    expect("every row is printed", failures.querySelectorAll("tbody tr").length, 32);)"),
            "");
}

TEST_P(Reader, SeesEachRoutingsOwnPathsAndLoop) {
  EXPECT_EQ(
      faults_on("weft route torus:7 --engine updown -o new; weft route torus:7 --engine minhop --allow-loops -o old "
                "|| true; weft update old new",
                R"(
    expect("the loop's steps", [texts("aside li").length, view.scene.loop.every((step) => step.isDirected)], "7,true");
    button("Next").click();
    expect("the next step", all("aside li")[1].ariaCurrent, "step");
    const longest = () => Math.max(...[0, 1, 2, 3, 4, 5, 6].map((host) => {
      type(ends[0], `node000${host}`);
      type(ends[1], `node000${(host + 2) % 7}`);
      return all("aside tbody")[0].rows.length;
    }));
    expect("shortest paths", longest(), 2);
    pick("Colour by", explorer.model.data.measures.length - 1);
    expect("the long way round", longest(), 5);
    button("Clear").click();
    expect("the new routing has no loop", [texts("aside li").length, view.scene.loop.length], "0,0");)"),
      "");
}

TEST_P(Reader, TellsFindingsApart) {
  EXPECT_EQ(faults_on("cp -r '" WEFT_SOURCE_DIR "/examples/ibdiagnet2' dump; "
                      R"(sed -i -E 's/MF0;leaf-[12]:MQM9700.U1/leaf/; s/\b5200\b/1436771/' dump/*; weft health dump)",
                      R"(
    const order = () => all(".listing tbody tr").map((row) => row.cells[1].textContent).join(" ");
    button("count").click();
    expect("the most first", order(), "1,436,771 14");
    button("count").click();
    expect("the fewest first", order(), "14 1,436,771");
    expect("names", explorer.model.switches.filter(({ name }) => /^leaf \(LID \d+, the leaf of gpu/.test(name)).length, 2);
    expect("cables", view.highlights.faults.map(({ to, host }) => (to ?? host).name).join("|"), "gpu01 mlx5_0|spine-1, top of rack");
    expect("saved", saved(all(".listing")[0]).lines[2].includes(",1436771,"));)"),
            "");
}

INSTANTIATE_TEST_SUITE_P(Windows, Reader,
                         testing::Values(Window{Window::Browser::chromium, 1300},
                                         Window{Window::Browser::chromium, 500}, Window{Window::Browser::firefox, 1300},
                                         Window{Window::Browser::firefox, 500}));

}  // namespace
}  // namespace weft::test
