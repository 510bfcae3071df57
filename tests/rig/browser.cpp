#include "rig/browser.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace weft::test {
namespace {

// Neither may look up any name.
std::string command_for(const Sandbox& sandbox, Window window) {
  if (window.browser == Window::Browser::chromium) {
    return fmt::format(
        "chromium --headless {} --disable-gpu --disable-background-networking --disable-component-update "
        "--no-first-run --host-resolver-rules='MAP * ~NOTFOUND' --window-size={},900 --user-data-dir=chromium "
        "--dump-dom",
        geteuid() == 0 ? "--no-sandbox" : "", window.width);
  }
  create_directory(sandbox / "firefox");
  write_text(sandbox / "firefox/user.js",
             "user_pref('browser.dom.window.dump.enabled', true);\nuser_pref('network.dns.disabled', true);\n");
  // It ends once it has its screenshot.
  return fmt::format(
      "firefox-esr --headless --no-remote --profile firefox --window-size={},900 --screenshot $PWD/shot.png",
      window.width);
}

}  // namespace

std::string ask_page(const Sandbox& sandbox, const std::string& page, const std::string& function_body, Window window,
                     const std::string& before) {
  // Chromium prints the document, in which a comment comes out unescaped. Firefox has `dump`.
  write_text(sandbox / "asked.html",
             read_file(sandbox / page) + fmt::format(R"(<script>{}</script><script type="module">
    const all = (selector) => [...document.querySelectorAll(selector)];
    const type = (input, text) => Object.assign(input, {{ value: text }}).dispatchEvent(new Event("input"));
    let answer;
    try {{ answer = (() => {{ {} }})(); }} catch (error) {{ answer = `${{error}} ${{error.stack}}`; }}
    document.documentElement.replaceChildren(document.createComment(`answer:${{answer}}`));
    window.dump?.(`<!--answer:${{answer}}-->\n`);
  </script>)",
                                                     before, function_body));
  const Outcome outcome = sandbox.run("HOME=$PWD " + command_for(sandbox, window) + " file://$PWD/asked.html");
  const std::size_t start = outcome.out.find("<!--answer:");
  if (start == std::string::npos) throw std::runtime_error("the browser gave no answer: " + outcome.err);
  return outcome.out.substr(start + 11, outcome.out.rfind("-->") - start - 11);
}

}  // namespace weft::test
