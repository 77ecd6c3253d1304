#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/body_index.hpp>
#include <keel/json/saved_message.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A field that an instance's record has: an override, or one of keel's own, such as `$prefab`.
struct instance_field {
    std::string_view name;
    const saved_type* type;
    std::span<const std::byte> bytes;
};

/// Finds a message's instances, and the member stubs that the text lists with each.
///
/// An object of the class `keel.instance` that is not laid out as docs/format.md says does not
/// count as an instance here. It is printed like any other object, so nothing of it is lost.
class instance_index {
public:
    /// The arguments must outlive it.
    KEEL_API instance_index(const saved_message& message, const body_index& index);

    [[nodiscard]] bool is_instance(object_id object) const noexcept {
        return !entries_.empty() && entries_[object] == object;
    }

    /// The object whose entry in `"objects"` stands for this one. That is the instance of a member
    /// stub, and any other object itself.
    [[nodiscard]] object_id entry_of(object_id object) const noexcept {
        return entries_.empty() || entries_[object] == 0 ? object : entries_[object];
    }

    /// In the order of its record.
    [[nodiscard]] KEEL_API vector<instance_field> fields_of(object_id instance) const;

private:
    inline void add_if_regular(object_id object);

    /// Whether the class has the name, the base and the fields of an instance.
    [[nodiscard]] inline static bool has_instance_layout(const saved_definition& type);

    /// Whether the text can spell the object as a key of `"$members"`.
    [[nodiscard]] inline bool is_unlisted_stub(object_id object) const;

    /// Gives the stubs to the instance. If that fails for one, it gets none.
    inline bool add_members(object_id instance, const instance_field& members);

    const saved_message& message_;
    const body_index& index_;
    /// By the number of an instance or of one of its stubs: the instance. Zero for other objects,
    /// and empty if the message has no instance.
    vector<object_id> entries_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/instance_index.ipp>
#endif
