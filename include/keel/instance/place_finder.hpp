#pragma once

#include <keel/core/config.hpp>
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

/// Follows steps by their present names. They may leave out the alternatives of variants, as a
/// cursor's path does.
KEEL_API found_place find_place(const record_type& type, std::string_view record,
                                const vector<place_step>& steps);

/// The step to the entry of a map or a set that has this key.
KEEL_API place_step step_to_key(const saved_type& type, std::string_view key);

/// The index that a step gives, or `count` if it gives none below that.
KEEL_API std::size_t index_given_by(const place_step& step, std::size_t count) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/place_finder.ipp>
#endif
