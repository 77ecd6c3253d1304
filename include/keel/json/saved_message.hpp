#pragma once

#include <keel/archive/wire_section.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/schema.hpp>
#include <keel/format/sections.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The tables of a file that the saver has just made, which say how to print its body. It points
/// into the file's bytes. An object is known by its number in the file, from 1.
class saved_message {
public:
    /// Call it once. It fails only if a load would refuse the types.
    KEEL_API result<void> open(std::span<const std::byte> file);

    schema_ptr types = make_counted<schema>();
    saved_type root_type;
    file_bytes body;
    /// The objects in the order of the text. It is empty if they were saved without ids.
    vector<object_id> order;
    vector<saved_wire> wires;
    /// Whether some object is of the class `keel.instance`.
    bool has_instances = false;

    [[nodiscard]] std::size_t object_count() const noexcept { return classes_.size(); }

    /// The object's persistent id.
    [[nodiscard]] std::string_view id_of(object_id object) const noexcept {
        return message_cursor{ids_[object - 1]}.string();
    }

    [[nodiscard]] const saved_definition& class_of(object_id object) const noexcept {
        return *types.get()->definitions[classes_[object - 1]];
    }

    /// The object's class and its bases, in the order that its record has their fields.
    [[nodiscard]] const saved_lineage& lineage_of(object_id object) const noexcept {
        return lineages_[classes_[object - 1]];
    }

private:
    inline bool read_types(binary_reader& in, const section_table& sections);
    inline bool read_objects(binary_reader& in, const section_table& sections);
    inline void read_ids(const file_bytes& listed);

    /// For each object, the index of its class's definition, and where its id is.
    vector<std::uint32_t> classes_;
    vector<const std::byte*> ids_;
    /// For each definition. It is empty unless some object has that class.
    vector<saved_lineage> lineages_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/saved_message.ipp>
#endif
