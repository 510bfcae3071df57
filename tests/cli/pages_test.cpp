#include <gmock/gmock.h>

#include "rig/process.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The page as headless Chromium has built it, after `actions` have run as a script of its own.
std::string rendered(const Sandbox& sandbox, const std::string& actions = "") {
  write_text(sandbox / "acted.html", read_file(sandbox / "page.html") + "<script>" + actions + "</script>");
  return sandbox
      .run(
          "HOME=$PWD chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
          "--host-resolver-rules='MAP * ~NOTFOUND' "
          "--user-data-dir=profile --dump-dom file://$PWD/acted.html")
      .out;
}

TEST(Page, StepsThroughALoopAndFindsAHost) {
  const Sandbox sandbox;
  sandbox.run("weft route torus:7 --engine minhop --html page.html");
  const std::string page = rendered(
      sandbox,
      "byId('forward').click(); byId('find').value = '2000007'; byId('find').dispatchEvent(new Event('input'));");
  EXPECT_THAT(page, AllOf(HasSubstr("<h1 class=\"bad\">UNSAFE"), HasSubstr(">2 of 7: "), HasSubstr("<h3>s3 (0x"),
                          HasSubstr("port 1: node0003 HCA-1"), HasSubstr("Busiest links")));
  EXPECT_EQ(occurrences(page, "class=\"link\""), 7U);
}

TEST(Page, EveryCommandDrawsOneAndKeepsNamesAsText) {
  const Sandbox sandbox;
  sandbox.run(
      "weft gen dragonfly:a=3,h=1,p=1 --fail-links 1 | sed -E 's,# \"[^\"]*\",# \"</script><img src=x "
      "onerror=document.title=1>\",' >f.net; weft route f.net -o out");
  for (const std::string command :
       {"info f.net", "check out", "compare f.net --engines weave", "whatif out", "sim out --load 0.2 --cycles 9000"}) {
    ASSERT_EQ(sandbox.run("rm -f page.html; weft " + command + " --html page.html").status, 0) << command;
    const std::string page = rendered(sandbox, "choose(switches[0]);");
    EXPECT_EQ(occurrences(page, "class=\"switch\""), 12U) << command;
    EXPECT_THAT(page, AllOf(HasSubstr("<h3>&lt;/script&gt;&lt;img"), Not(HasSubstr("<img")))) << command;
  }
}

TEST(Page, BundlesTheCablesOfALargeFabric) {
  const Sandbox sandbox;
  sandbox.run("weft info fattree:k=24 --html page.html");
  const std::size_t lines = occurrences(rendered(sandbox), "class=\"link\"");
  EXPECT_TRUE(lines > 24 && lines < 400) << lines;
}

}  // namespace
}  // namespace weft::test
