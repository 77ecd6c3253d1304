// The keel program: see docs/command.md. Each command is in a header of its own.

#include "command.hpp"
#include "console.hpp"
#include "convert.hpp"
#include "deps.hpp"
#include "diff.hpp"
#include "dump.hpp"
#include "git_setup.hpp"
#include "graph.hpp"
#include "info.hpp"
#include "ls.hpp"
#include "merge.hpp"
#include "mv.hpp"
#include "pack.hpp"
#include "stack.hpp"
#include "unpack.hpp"
#include "verify.hpp"

#include <keel/core/text.hpp>

#include <CLI/CLI.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <sstream>
#include <string>
#include <vector>

namespace tool {
namespace {

/// In the order of the help. `program` is the name that the program was started by.
std::vector<std::unique_ptr<command>> all_commands(const std::string& program) {
    std::vector<std::unique_ptr<command>> all;
    all.push_back(std::make_unique<dump_command>());
    all.push_back(std::make_unique<info_command>());
    all.push_back(std::make_unique<verify_command>());
    all.push_back(std::make_unique<convert_command>());
    all.push_back(std::make_unique<diff_command>());
    all.push_back(std::make_unique<merge_command>());
    all.push_back(std::make_unique<git_setup_command>(program));
    all.push_back(std::make_unique<graph_command>());
    all.push_back(std::make_unique<deps_command>());
    all.push_back(std::make_unique<mv_command>());
    all.push_back(std::make_unique<pack_command>());
    all.push_back(std::make_unique<ls_command>());
    all.push_back(std::make_unique<unpack_command>());
    return all;
}

status run_and_catch(const command& chosen, const keel::limits& limits) {
    try {
        return chosen.run(limits);
    } catch (const std::bad_alloc&) {
        complain("there is not enough memory");
    } catch (const std::exception& failure) {
        complain(failure.what());
    }
    return status::failure;
}

/// Text is read and printed by recursion, so the stack must grow with the limit on nesting.
status run(const command& chosen, const keel::limits& limits) {
    constexpr std::uint64_t least = std::uint64_t{8} << 20U;
    constexpr std::uint64_t for_each_level = std::uint64_t{16} << 10U;
    status exit_code = status::failure;
    if (!run_on_stack(least + (for_each_level * limits.nesting),
                      [&] { exit_code = run_and_catch(chosen, limits); })) {
        complain("there is not enough memory for the stack; lower --max-nesting");
    }
    return exit_code;
}

/// Prints a usage error. CLI11 reports --help and --version in the same way, with exit code 0.
status report_parse_error(const CLI::App& program, const CLI::ParseError& event) {
    if (event.get_exit_code() == 0) {
        std::ostringstream text;
        program.exit(event, text, text);
        return report(print(text.str()));
    }
    const std::vector<CLI::App*> chosen = program.get_subcommands();
    const std::string name = chosen.empty() ? "" : chosen[0]->get_name() + " ";
    complain(keel::detail::concatenate({event.what(), "; see keel ", name, "--help"}));
    return status::bad_usage;
}

status parse_and_run(int count, char** arguments) {
    CLI::App program{
        "Looks into keel's files, binary or text, without their classes, and makes packs.", "keel"};
    program.set_version_flag("--version", "keel " KEEL_VERSION, "Print the version and exit");
    program.allow_windows_style_options(false);
    // If CLI11 required a command, it would report a misspelt one as a missing one.
    program.require_subcommand(0, 1);

#if defined(_WIN32)
    arguments = program.ensure_utf8(arguments);
#endif
    keel::limits limits;
    const command* chosen = nullptr;
    const std::vector<std::unique_ptr<command>> commands =
        all_commands(count > 0 ? arguments[0] : "keel");
    for (const std::unique_ptr<command>& each : commands) {
        CLI::App& subcommand = each->declare(program);
        declare_limits(subcommand, limits);
        subcommand.preparse_callback([&](std::size_t) { chosen = each.get(); });
    }
    program.footer("Exit codes: 0 success, 1 a bad file or a failed read or write, 2 bad usage, "
                   "3 a merge with clashes.");

    try {
        program.parse(count, arguments);
    } catch (const CLI::ParseError& event) {
        return report_parse_error(program, event);
    }
    return chosen != nullptr ? run(*chosen, limits)
                             : report_parse_error(program, CLI::RequiredError{"A command"});
}

} // namespace
} // namespace tool

int main(int count, char** arguments) {
    tool::make_output_binary();
    return static_cast<int>(tool::parse_and_run(count, arguments));
}
