#pragma once

#include "command.hpp"
#include "console.hpp"
#include "input.hpp"

#include <keel/core/span_of.hpp>
#include <keel/document/access.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/json.hpp>
#include <keel/json/comment_keeper.hpp>

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace tool {

/// `keel convert` writes a file again, in the binary form or as text.
class convert_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand("convert", "Write a file in either form");
        arguments.add_option("IN", in_, "A binary or text file")->required()->type_name("");
        arguments.add_option("OUT", out_, "Ends in .keel for binary, or in .json for text")
            ->required()
            ->type_name("");
        arguments.add_flag("--no-ids", drops_ids_, "Leave persistent ids out of a binary OUT");
        arguments.callback([this] { check_arguments(); });
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        const keel::save_options options{.ids = drops_ids_ ? keel::ids::none : keel::ids::kept,
                                         .limits = limits};
        return report(
            read_document(path_of(in_), limits).and_then([&](const keel::document& contents) {
                return wanted_form() == form::text ? write_text(contents, options)
                                                   : contents.save(path_of(out_), options);
            }));
    }

private:
    /// If IN has comments, OUT gets those, and not the ones that an earlier conversion left there.
    [[nodiscard]] keel::result<void> write_text(const keel::document& contents,
                                                const keel::save_options& options) const {
        namespace detail = keel::detail;
        const std::filesystem::path path = path_of(out_);
        const keel::catalog none;
        const detail::text_origin& origin = detail::document_access::graph_of(contents).origin;
        if (!detail::comment_keeper{none, nullptr, origin, nullptr}.has_comments()) {
            return keel::save_json(none, contents, path, options);
        }
        const auto write = [&](const std::string& text) {
            return detail::write_file(path, std::as_bytes(detail::span_of(text)), {});
        };
        return detail::naming_file(keel::to_json(none, contents, options).and_then(write), path);
    }

    [[nodiscard]] std::optional<form> wanted_form() const { return form_named(out_); }

    void check_arguments() const {
        if (!wanted_form()) {
            throw CLI::ValidationError{out_, "OUT must end in .keel or .json"};
        }
        if (drops_ids_ && wanted_form() == form::text) {
            throw CLI::ValidationError{"--no-ids", "text always has ids; write a .keel file"};
        }
    }

    std::string in_;
    std::string out_;
    bool drops_ids_ = false;
};

} // namespace tool
