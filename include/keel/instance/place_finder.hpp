#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/place.hpp>
#include <keel/instance/saved_types.hpp>
#include <keel/patch/value_walker.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Where some steps lead in a record.
struct found_place {
    /// Null if they lead nowhere.
    const saved_type* type = nullptr;
    std::string_view bytes = {};
    /// The steps as an override's name has them.
    vector<place_step> steps = {};
    /// False if they go on into a value that is overridden whole, such as a list. The place is then
    /// that value.
    bool is_exact = true;
};

/// Finds places in records. It remembers the parts of large values, so that a search for each key
/// of a map takes linear time in all. The records must not change while it is in use.
class place_finder {
public:
    /// Follows steps by their present names. They may leave out the alternatives of variants, as a
    /// cursor's path does.
    KEEL_API found_place find(const record_type& type, std::string_view record,
                              const vector<place_step>& steps);

private:
    struct split_value {
        value_parts parts;
        /// Of a large map: by the hash of a key's text, the first index that may have that key.
        number_table keys;
    };

    /// Where to put the parts of a value. They are there already if it is large and has been met.
    inline split_value& room_for(const void* type, std::string_view bytes);

    /// The index of the part that a step leads to, or the number of parts. It adds the exact step.
    inline std::size_t find_part(const saved_type& type, split_value& whole, const place_step& step,
                                 vector<place_step>& exact);

    split_value small_;
    vector<box<split_value>> large_;
    /// By a value's address and type, its index in `large_` plus one.
    number_table numbers_;
};

/// For a single search.
inline found_place find_place(const record_type& type, std::string_view record,
                              const vector<place_step>& steps) {
    return place_finder{}.find(type, record, steps);
}

/// The step to the entry of a map or a set that has this key.
KEEL_API place_step step_to_key(const saved_type& type, std::string_view key);

/// The index that a step gives, or `count` if it gives none below that.
KEEL_API std::size_t index_given_by(const place_step& step, std::size_t count) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/place_finder.ipp>
#endif
