#include "command.hpp"

#include <fmt/format.h>

#include <weft/sim.hpp>

namespace weft::cli {
namespace {

std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (char letter : text)
    result += letter == '-'    ? "\\-"
              : letter == '\\' ? "\\e"
              : letter == '\'' ? "\\(aq"
              : letter == '\n' ? "\n.br\n\\&"
                               : std::string(1, letter);
  return result + '\n';
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string page = ".TH WEFT 1 \"\" \"weft " WEFT_VERSION
                     "\"\n.SH NAME\nweft \\- deadlock-free routing for InfiniBand fabrics\n.SH SYNOPSIS\n.B weft\n.I "
                     "COMMAND\n[options]\n.SH COMMANDS\n";
  for (const Command& command : commands) {
    page += fmt::format(".SS weft {}\n{}", command.name, roff(command.summary + "."));
    for (const Option& option : command.options)
      page += ".TP\n.B " + roff(option.name + " " + option.value_name) + roff(option.help);
    page += ".PP\nExamples:\n.RS\n.nf\n";
    for (const std::string& example : command.examples) page += roff(example);
    page += ".fi\n.RE\n";
  }
  return page +
         ".SH EXIT STATUS\n0 is fine. 1 means that the verdict is bad or the request cannot be met. 2 is bad usage or "
         "input.\n"
         ".SH SEE ALSO\n.BR opensm (8),\n.BR ibnetdiscover (8),\nand the manual in share/doc/weft.\n";
}

std::string bash_completion(const std::vector<Command>& commands) {
  std::string cases =
      fmt::format("    *:--engine) words='{}' ;;\n    *:--routing) words='{}' ;;\n    *:--traffic) words='{}' ;;\n",
                  join(engine_names(), " "), join(routing_names(), " "), join(names_of(traffic_kinds()), " "));
  for (const Command& command : commands) {
    std::vector<std::string> flags{"--help"};
    for (const Option& option : command.options) {
      if (!option.is_positional()) flags.push_back(option.key());
    }
    cases += fmt::format("    {}:*) [[ $2 == -* ]] && words='{}' ;;\n", command.name, join(flags, " "));
  }
  return fmt::format(R"(_weft() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3 in
{}  esac
  ((COMP_CWORD == 1)) && words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _weft weft
)",
                     cases, join(names_of(commands), " "));
}

}  // namespace weft::cli
