
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <iostream>

#include <weft/threads.hpp>
#include "common.hpp"

namespace weft::cli {
namespace {

std::vector<Command> all_commands() {
  std::vector<Command> commands{gen_command(),     info_command(),      route_command(),    check_command(),
                                health_command(),  path_command(),      job_command(),      probe_command(),
                                compare_command(), diff_command(),      update_command(),   whatif_command(),
                                sim_command(),     calibrate_command(), sweep_command(),    preflight_command(),
                                status_command(),  drain_command(),     rebalance_command()};
  for (Command& command : commands) {
    if (command.reads_fabric)
      command.options.push_back(
          {"--node-name-map", "FILE", "names for nodes: a GUID and a name in quotes on each line"});
    if (command.name != "gen")
      command.options.push_back({"--html", output_file, "also write the result as one page that needs no network"});
    command.options.push_back({"--json", "", "print the result as JSON"});
    command.options.push_back(
        {"--threads", "N", "threads to use (default: one per core); results do not depend on it"});
  }
  return commands;
}

void declare(CLI::App& app, const Command& command) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary);
  parser->footer("Examples:\n  " + join(command.examples, "\n  "));
  for (const Option& option : command.options) {
    const bool flag = option.value_name.empty() && !option.is_positional();
    CLI::Option* added = flag ? parser->add_flag(option.name) : parser->add_option(option.name);
    added->description(option.help)->type_name(option.value_name)->required(option.count == Option::Count::required);
    if (option.count == Option::Count::repeated) added->take_all()->expected(1, -1)->allow_extra_args();
  }
}

Arguments arguments_of(const CLI::App& parser, const Command& command) {
  Arguments arguments;
  for (const Option& option : command.options) {
    const CLI::Option* parsed = parser.get_option(option.key());
    if (parsed->count() > 0) arguments.given[option.key()] = parsed->results();
  }
  return arguments;
}

void check_output_file(const Arguments& arguments, const std::string& option) {
  std::vector<std::string> inputs;
  for (const auto& [key, values] : arguments.given) {
    for (const std::string& value : key == option ? std::vector<std::string>{} : values)
      inputs.push_back(key == "--traffic" || key == "--then" ? file_of_traffic(value) : value);
  }
  require_harmless_output(option, arguments.text(option), inputs,
                          option == "--output" ? "" : arguments.text("--output"));
}

Status run(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Weft: deadlock-free routing for InfiniBand fabrics", "weft");
  app.set_version_flag("--version", fmt::format("weft {} ({})", WEFT_VERSION, commit()));
  app.footer("Exit status: 0 fine, 1 the verdict is bad or the request cannot be met, 2 bad usage or input.");
  app.require_subcommand(1);
  for (const Command& command : commands) declare(app, command);
  for (const auto& [flag, text_of, help] :
       {std::tuple("--man-page", &man_page, "print the man page"),
        {"--bash-completion", &bash_completion, "print the completion script for bash"}}) {
    app.add_flag_callback(
        flag,
        [&commands, make = text_of] {
          print(make(commands));
          throw CLI::Success();
        },
        help);
  }
  if (argc == 1) {
    std::cerr << app.help();
    return Status::bad_input;
  }
  if (argv[1][0] != '-') find_named(commands, "command", argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Status::fine;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  const CLI::App& parser = *app.get_subcommands().front();
  const Command& command = find_named(commands, "command", parser.get_name());
  const Arguments arguments = arguments_of(parser, command);
  for (const Option& option : command.options) {
    if (option.value_name == output_file && arguments.has(option.key())) check_output_file(arguments, option.key());
  }
  Status status = Status::fine;
  with_threads(static_cast<unsigned>(arguments.number("--threads", 1, 4096, 0)),
               [&] { status = command.run(arguments); });
  return status;
}

int fail(Status status, std::string_view message) {
  std::cerr << "weft: " << printable(message) << '\n';
  return static_cast<int>(status);
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  using namespace weft::cli;
  std::ios::sync_with_stdio(false);
  // A full quota then fails the write, which is reported and cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(run(argc, argv));
  } catch (const weft::InputError& error) {
    return fail(Status::bad_input, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(Status::bad_input, weft::plain_words(error));
  } catch (const std::bad_alloc&) {
    return fail(Status::bad_verdict, "out of memory");
  } catch (const std::exception& error) {
    return fail(Status::bad_verdict, error.what());
  }
}
