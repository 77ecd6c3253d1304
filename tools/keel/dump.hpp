#pragma once

#include "command.hpp"
#include "console.hpp"
#include "input.hpp"
#include "position_ids.hpp"

#include <keel/document/access.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/json/text_saver.hpp>

#include <string>

namespace tool {

/// `keel dump` prints a file in the text form.
class dump_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand("dump", "Print a file in the text form");
        arguments.add_option("FILE", file_, "A binary or text file")->required()->type_name("");
        arguments.add_flag("--git", is_for_git_,
                           "Print any error as the text, so that git goes on");
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        // Without comments, so that either form of a file gives the same text.
        const auto as_json = [&](const keel::document& contents) {
            namespace detail = keel::detail;
            detail::document_graph& graph = detail::document_access::graph_of(contents);
            const auto print_it = [&] { return detail::print_document(graph, {.limits = limits}); };
            return detail::naming_file(give_position_ids(graph, limits).and_then(print_it),
                                       path_of(file_));
        };
        const keel::result<std::string> text =
            read_document(path_of(file_), limits).and_then(as_json);
        if (!text && is_for_git_) {
            keel::error failure = text.error();
            failure.set_file(""); // it is a temporary file of git's
            return report(print("keel: " + escaped(message_for_user(failure)) + "\n"));
        }
        return report(text.and_then(print));
    }

private:
    std::string file_;
    bool is_for_git_ = false;
};

} // namespace tool
