#pragma once

#include <keel/json/file_checker.hpp>

#include <keel/archive/file_loader.hpp>
#include <keel/archive/loader.hpp>
#include <keel/document/graph.hpp>
#include <keel/format/frame.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/draft_writer.hpp>
#include <keel/json/problem_finder.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/text_parser.hpp>
#include <keel/json/text_saver.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A binary file in the text form, which is the only one that parts can be removed from.
inline result<std::string> binary_file_as_text(std::span<const std::byte> bytes) {
    document_graph graph;
    if (const result<void> loaded = graph.load(bytes, {}); !loaded) {
        return loaded.error();
    }
    return print_document(graph, {});
}

/// A copy of the error without its line and offset.
inline error without_position(const error& cause) {
    error copy{cause.code(), cause.reason()};
    copy.set_path(cause.path());
    return copy;
}

result<byte_buffer> file_checker::read(const file_path& path) {
    return read_text_file(path, {});
}

void file_checker::find_problems(const catalog& types, std::span<const std::byte> bytes,
                                 const load_options& options, std::vector<error>& problems,
                                 function_ref<result<void>(root_reader)> with_new_root) {
    const bool is_binary = as_text(bytes).starts_with(file_signature.front());
    const result<std::string> converted = is_binary ? binary_file_as_text(bytes) : std::string{};
    if (!converted) {
        problems.push_back(converted.error());
        return;
    }
    // The user has never seen the text of a binary file, so its lines would mean nothing.
    const auto add = [&](const error& problem) {
        problems.push_back(is_binary ? without_position(problem) : problem);
    };
    result<json_tape> tape =
        text_parser::parse(is_binary ? *converted : as_text(bytes), options.limits);
    if (!tape) {
        add(tape.error());
        return;
    }
    const auto attempt = [&](text_mistake& mistake) {
        text_parser parser{types, *tape, options};
        result<void> loaded = with_new_root([&](const root_target& root) {
            return parser.read(root.type, [&](const frame& message, const draft_writer&) {
                return load_message(types, message, options, root,
                                    [&](const frame& whole, const root_target& into) {
                                        return loader{types, options, loader::scope::file}.read(
                                            whole, into);
                                    });
            });
        });
        mistake = parser.mistake();
        return loaded;
    };
    for (const error& each : problem_finder{*tape}.find_all(attempt)) {
        add(each);
    }
}

} // namespace keel::inline KEEL_ABI::detail
