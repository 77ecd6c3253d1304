#pragma once

#include "files.hpp"
#include "text_schemas.hpp"
#include "untyped_text.hpp"
#include "workspace.hpp"

#include <keel/document/document.hpp>
#include <keel/json/text_parser.hpp>

#include <memory>
#include <optional>
#include <string>

namespace tool::merging {

/// Loads a file of either form, as the other commands do.
keel::result<keel::document> load_document(const source& file, const keel::limits& limits);

/// The error, with the name of the file that it is about.
keel::error in_file(keel::error failure, const source& file);

/// The files of a merge or a diff, read into one workspace. The files must outlive it.
class inputs {
public:
    /// With `is_for_text`, a wire's bare constant counts as untyped, so that it stays bare.
    /// Otherwise it gets a type from its JSON, as in `keel convert`.
    inputs(const three<source>& files, const keel::limits& limits, bool is_for_text = false);

    /// Call it once.
    keel::result<void> read();

    workspace work;
    /// That of a missing file has no root.
    three<version> versions;
    /// For each text, the part that has its comments and its `"$schema"`.
    three<std::string> annotations;
    /// Set if `read` has failed because a file has objects without ids.
    bool lacks_ids = false;

    /// Set if some values had no types, and are wrapped. See untyped_text.hpp.
    std::optional<text_schemas> schemas;
    text_habits habits;

private:
    /// A text and the message that it has become.
    struct converted_text {
        json_tape tape;
        std::unique_ptr<detail::text_parser> parser = {};
    };

    /// Fills `messages_` for a text. `is_original` is false if its values are wrapped.
    keel::result<void> convert(side which, std::string_view text, bool is_original);

    /// Converts all files again, as texts whose untyped values are wrapped.
    keel::result<void> convert_untyped();
    keel::result<void> parse_all_as_text();

    /// Tries each text once. It returns false after it has made one more field untyped.
    keel::result<bool> convert_wrapped(const three<const json_tape*>& tapes);

    keel::result<void> read_messages();

    const three<source>& files_;
    bool is_for_text_;
    keel::catalog no_classes_;
    keel::load_options options_;
    three<std::optional<detail::frame>> messages_;
    three<std::unique_ptr<converted_text>> converted_;

    /// These are used only with `schemas`: a binary file's text, each text parsed, and wrapped.
    three<std::string> printed_;
    three<std::optional<json_tape>> tapes_;
    three<wrapped_text> wrapped_;
};

} // namespace tool::merging
