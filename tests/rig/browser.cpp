#include "rig/browser.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace weft::test {

std::string ask_page(const Sandbox& sandbox, const std::string& page, const std::string& function_body,
                     unsigned width) {
  // As a comment, the answer comes out unescaped.
  write_text(sandbox / "asked.html", read_file(sandbox / page) + fmt::format(R"(<script type="module">
    const all = (selector) => [...document.querySelectorAll(selector)];
    const type = (input, text) => Object.assign(input, {{ value: text }}).oninput();
    let answer;
    try {{ answer = (() => {{ {} }})(); }} catch (error) {{ answer = error.stack; }}
    document.documentElement.replaceChildren(document.createComment(`answer:${{answer}}`));
  </script>)",
                                                                             function_body));
  const Outcome outcome =
      sandbox.run(fmt::format("HOME=$PWD chromium --headless {} --disable-gpu --disable-background-networking "
                              "--disable-component-update --no-first-run "
                              "--host-resolver-rules='MAP * ~NOTFOUND' --window-size={},900 --user-data-dir=profile "
                              "--dump-dom file://$PWD/asked.html",
                              geteuid() == 0 ? "--no-sandbox" : "", width));
  const std::size_t start = outcome.out.find("<!--answer:");
  if (start == std::string::npos) throw std::runtime_error("Chromium gave no answer: " + outcome.err);
  return outcome.out.substr(start + 11, outcome.out.rfind("-->") - start - 11);
}

}  // namespace weft::test
