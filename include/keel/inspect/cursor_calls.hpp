#pragma once

// What the functions of a cursor share: following its path, and taking further steps.

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/inspect/cursor_view.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Follows a path, which may be null, and calls `use` with what it finds. `options` may be null.
/// Unless it is a query, an error gets the path as its place. An edit is refused if the value is
/// not writable.
KEEL_API result<void> follow_path(const cursor_path& path, cursor_use purpose,
                                  const access_options* options, view_user use);

/// Calls `ask` with what the path leads to, and gives its answer. It gives an empty Answer if the
/// path leads nowhere.
template <class Answer, class Ask>
Answer ask_view(const cursor_path& path, const Ask& ask) {
    Answer answer{};
    static_cast<void>(follow_path(path, cursor_use::query, nullptr, [&](cursor_view& found) {
        answer = ask(found);
        return result<void>{};
    }));
    return answer;
}

/// The path that `next` gives for what `start` leads to, or one that has the error.
KEEL_API cursor_path step_from(const cursor_path& start,
                               function_ref<result<cursor_path>(cursor_view&)> next);

/// Fails unless there is something at `index`.
KEEL_API result<void> check_index(cursor_view& found, std::size_t index);

/// The error for a value that is not of the `wanted` kind.
KEEL_COLD KEEL_API error not_a(const cursor_view& found, std::string_view wanted);

/// The path to the entry with this key, in the map or set `found` at the end of `start`.
KEEL_API result<cursor_path> step_to_entry(const cursor_path& start, cursor_view& found,
                                           const value& key);

// Each of these does the work of a cursor's function that takes a step.

KEEL_API cursor_path path_to_index(const cursor_path& start, std::size_t index);
KEEL_API cursor_path path_to_name(cursor_path start, std::string_view name);
KEEL_API cursor_path path_to_entry(const cursor_path& start, const value& key);
KEEL_API cursor_path path_to_target(const cursor_path& start);
KEEL_API cursor_path path_by_text(cursor_path start, std::string_view text);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/cursor_calls.ipp>
#endif
