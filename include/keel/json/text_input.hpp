#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/stack.hpp>
#include <keel/core/text.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The mistakes that `problem_finder` must tell from others. All have the code `errc::bad_text`.
enum class text_mistake { other, unknown_id, unowned_object };

/// A parsed text that is being read, and the first error that was found in it. All the parsers of
/// one text share one of these.
///
/// As with a `binary_reader`, a function that fails records why and returns false. Its callers add
/// their fields to the path in `errors`, and the outermost one asks for the `failure`.
class text_input {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    text_input(const json_tape& parsed, std::size_t nesting_limit) noexcept
        : tape(parsed), stack_(nesting_limit <= default_nesting_limit) {}

    const json_tape& tape;

    /// It reads no bytes. It holds the error, the error's path and the limit on effort.
    binary_reader errors;

    /// Set together with the error, if that is one of these mistakes.
    text_mistake mistake = text_mistake::other;

    /// If it is set, it receives each value that is read as an asset, perhaps more than once.
    json_nodes* assets = nullptr;

    /// Records an error at a node, and returns false.
    KEEL_COLD KEEL_API bool fail(node at, errc code, text_parts reason);

    /// Fails with "the file holds ... where it needs `wanted`".
    KEEL_COLD KEEL_API bool fail_type(node at, std::string_view wanted,
                                      errc code = errc::wrong_type);

    // These four check the layout of the file itself, and so fail with `errc::bad_text`.

    /// Fails unless the node is of that kind. `description` names the kind in the error.
    [[nodiscard]] bool expect(node at, kind wanted, std::string_view description) {
        return tape.is(at, wanted) || fail_type(at, description, errc::bad_text);
    }

    /// Fails unless the node is an object whose keys are all `known`.
    [[nodiscard]] KEEL_API bool expect_keys(node object,
                                            std::initializer_list<std::string_view> known);

    /// Finds the value of a key that the object must have.
    [[nodiscard]] KEEL_API bool require(node object, std::string_view key, node& found);

    /// The same, for a value that must be a string.
    [[nodiscard]] KEEL_API bool require_string(node object, std::string_view key, node& found);

    /// Counts `steps` of work, and fails when the limit is reached. The limit is proportional to
    /// the size of the text, so that a small file cannot take a long time.
    [[nodiscard]] bool spend_effort(node at, std::size_t steps) {
        if (errors.work(steps)) {
            return true;
        }
        error_offset_ = tape.offset(at);
        return false;
    }

    /// Counts the work of looking up a string that has been looked up before.
    [[nodiscard]] bool spend_effort_on_string(node at) {
        return spend_effort(at, tape.string(at).size() / 4);
    }

    /// Fails if the thread's stack is nearly full. Each level of a recursion calls it.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool has_stack_room(node at);

    /// The recorded error, with its line. Its path begins with `owner`, the name of a class.
    [[nodiscard]] KEEL_COLD KEEL_API error failure(std::string_view owner = {});

    /// A copy of an error, with the offset and the line of a node.
    [[nodiscard]] KEEL_COLD KEEL_API error locate(const error& cause, node at) const;

private:
    stack_gauge stack_;
    std::size_t error_offset_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_input.ipp>
#endif
