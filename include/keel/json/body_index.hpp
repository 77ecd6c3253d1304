#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/depth_guard.hpp>
#include <keel/json/saved_message.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What a printer must know of a message's body before it starts. A text has its objects in another
/// order than the body, and it spells a shared array or a map by what comes later. One quick pass
/// over the body finds all of that.
class body_index {
public:
    /// A shared array. Its bytes begin with the count of its elements.
    struct shared_array {
        const std::byte* begin;
        const std::byte* end;
    };

    /// `nesting` is that of the `limits`.
    explicit body_index(std::size_t nesting) noexcept : depth_(nesting) {}

    /// Call it once. It fails if a value is too deep to be printed.
    KEEL_API result<void> build(const saved_message& message);

    /// Where an object's fields begin.
    [[nodiscard]] const std::byte* fields_of(object_id object) const noexcept {
        return records_[object - 1];
    }

    /// Only for an object of the class `keel.instance`: where each of its fields begins, and then
    /// where the last one ends.
    [[nodiscard]] const std::byte* const* field_bounds_of(object_id object) const noexcept {
        return &field_bounds_[first_bounds_[object - 1]];
    }

    /// Where the constants of the message's wire with this index begin.
    [[nodiscard]] const std::byte* constants_of(std::size_t wire) const noexcept {
        return constants_[wire];
    }

    /// The array that a mark names, which is not that of an empty one. The mark ends at `after`. It
    /// gives null for a new array that is never mentioned again.
    [[nodiscard]] KEEL_API const shared_array* find_array(std::size_t mark,
                                                          const std::byte* after) const noexcept;

    /// Whether the string keys of the map that begins there can be those of a JSON object: all
    /// UTF-8, and all different.
    [[nodiscard]] bool has_plain_keys(const std::byte* map) const noexcept {
        return maps_as_pairs_.empty() || maps_as_pairs_.find(map) == 0;
    }

private:
    /// Whether the type has a shared array or a map with string keys, outside any definition.
    inline static bool needs_index(const saved_type& type) noexcept;
    inline static bool needs_index(const saved_message& message) noexcept;

    inline bool pass_records(const saved_message& message);
    KEEL_NOINLINE inline bool pass_instance(const saved_message& message, object_id object);
    inline bool pass_constants(const saved_message& message);

    // Each of these passes over one value, and returns false after a failure.

    inline bool pass(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool pass_container(const saved_type& type, std::size_t depth);
    inline bool pass_elements(const saved_type& element, std::size_t count, std::size_t depth);
    KEEL_NOINLINE inline bool pass_shared(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool pass_map(const saved_type& type, std::size_t depth);

    /// Whether `keys_` are plain, from that index on.
    [[nodiscard]] KEEL_NOINLINE inline bool are_keys_plain(std::size_t first) const;

    message_cursor in_;
    depth_guard depth_;
    std::optional<error> failure_;
    vector<const std::byte*> records_;
    vector<const std::byte*> constants_;
    vector<const std::byte*> field_bounds_;
    /// For each object, an index into `field_bounds_`. Empty if the message has no instance.
    vector<std::size_t> first_bounds_;
    /// By their numbers in the message.
    vector<shared_array> arrays_;
    /// For the `begin` of each array with several mentions, its number plus one.
    address_map array_numbers_;
    /// The maps whose keys are strings that are not plain.
    address_map maps_as_pairs_;
    /// The string keys of the maps that are being passed.
    vector<std::string_view> keys_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/body_index.ipp>
#endif
