#pragma once

// The names of overrides, such as `lid: position.x`. See "Instances" in docs/format.md.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One step from a value to a part of it.
struct place_step {
    enum class kind : std::uint8_t { field, subscript, alternative };

    kind what = kind::field;
    /// A field's name, an index, a key or a label, without quotes.
    std::string text;
    /// Of a subscript: it is written in quotes.
    bool is_quoted = false;
};

/// What an override does, and where.
struct override_name {
    enum class action : std::uint8_t {
        set,
        /// The last step is the key of a map or a set, or the `handle_name` of a list's element.
        erase,
        add,
        /// These two insert handles in a list: at its end, or after one of the `arguments`.
        append,
        insert,
        // The rest have no steps.
        remove,
        move,
        unwire,
    };

    /// The id that the object has in the prefab. It is empty for the root.
    std::string member;
    vector<place_step> steps;
    action what = action::set;
    /// The `handle_name` of each predecessor, the nearest first; or the one `wire_name`.
    vector<std::string> arguments;

    [[nodiscard]] bool inserts() const noexcept {
        return what == action::append || what == action::insert;
    }

    /// Its name in a file.
    [[nodiscard]] KEEL_API std::string text() const;

    /// The steps alone, as a cursor's path has them.
    [[nodiscard]] KEEL_API std::string path() const;
};

/// Reads a name in a file. Spaces between its parts are ignored.
KEEL_API result<override_name> parse_override_name(std::string_view text);

/// Names an element of a prefab's list of handles: `boot`, or `boot#1` for its second occurrence.
/// `member` is empty for the root, and null for an empty handle.
KEEL_API std::string handle_name(const std::string_view* member, std::size_t occurrence);

/// Names a wire of a prefab's object: `clicked, door, open`.
KEEL_API std::string wire_name(std::string_view signal_name, std::string_view target,
                               std::string_view slot_name, std::size_t occurrence);

/// The places of some overrides, which says quickly whether another overlaps one of them.
class place_set {
public:
    KEEL_API void add(const override_name& name);

    /// Whether one of the places is this one, or holds it.
    [[nodiscard]] KEEL_API bool covers(const override_name& name) const;

    /// Whether that is so, or one of the places lies inside this one.
    [[nodiscard]] KEEL_API bool overlaps(const override_name& name) const;

private:
    /// By the hash of a place: 1 if it is one of them, or 0 if it only holds one.
    number_table places_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/place.ipp>
#endif
