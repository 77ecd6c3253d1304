#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Lists every error that loading a text would give, and not only the first. After each error it
/// removes the field, wire or object at fault from the tape, and loads what is left.
class problem_finder {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    /// Loads the tape once. If that fails, it also says what kind of mistake the error is about.
    using attempt = function_ref<result<void>(text_mistake& mistake)>;

    /// It edits the tape.
    explicit problem_finder(json_tape& tape) noexcept : tape_(tape) {}

    /// Calls `load` until it succeeds, until nothing more can be removed, or until a limit is
    /// reached. Gives the errors in the order of the text.
    KEEL_API std::vector<error> find_all(attempt load);

private:
    static constexpr std::size_t most_problems = 1000;

    /// Each problem costs a load, so a large file with many would take quadratic time. The loads
    /// stop after this many bytes in all, but not before `fewest_loads`.
    static constexpr std::size_t most_bytes_loaded = std::size_t{256} << 20U;
    static constexpr std::size_t fewest_loads = 16;

    /// Records an error and removes its cause. False if nothing can be removed.
    inline bool record_and_remove(const error& cause, text_mistake mistake);

    /// Removes as little as it can of the object that `path` leads into. `unknown_id` is the string
    /// that names no object, if that was the error, or else `none`.
    inline void remove_from_object(const json_nodes& path, node unknown_id);

    /// The keys and elements that lead to an offset in the text, outermost first.
    [[nodiscard]] inline json_nodes path_to(std::size_t offset) const;

    /// Whether the first `count` steps of the path are all keys.
    [[nodiscard]] inline bool starts_with_keys(const json_nodes& path, std::size_t count) const;

    /// The string value at the end of the path. It is `none` if the offset is in that value's key.
    [[nodiscard]] inline node string_at(const json_nodes& path, std::size_t offset) const;

    /// Remembers the ids that lead nowhere once this element of `"objects"` is removed.
    inline void note_removal(node object);

    /// Whether the id is that of an object that was removed, or of one inside such an instance.
    [[nodiscard]] inline bool was_removed(std::string_view id) const;

    /// Whether an error with the same message has been recorded. One mistake in the schema can give
    /// the same error for several definitions, and the user should see it once.
    [[nodiscard]] inline bool is_repeated(const error& cause) const;

    json_tape& tape_;
    std::vector<error> found_;
    /// The ids of the objects that were removed.
    std::unordered_set<std::string_view> removed_ids_;
    /// The prefixes of those that were instances, unless they were empty.
    std::vector<std::string> removed_prefixes_;
    /// Set once an object or a field was removed, since that may have owned other objects.
    bool has_removed_owner_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/problem_finder.ipp>
#endif
