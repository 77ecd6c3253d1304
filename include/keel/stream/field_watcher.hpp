#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Finds which fields of some objects have other values after a message than before it, and calls
/// `on_changed` for those. It compares the program's own values, so it also sees what setters and
/// conversions have done, and what an earlier, failed read of the message did.
class field_watcher {
public:
    /// Notes the object's fields as they are now, and returns true. If it is watched already, it
    /// returns false. `shapes` are those of the class's bases and then its own.
    KEEL_API bool watch(any_object& target, slice<const shape* const> shapes);

    /// Finds the fields that differ from what was noted.
    KEEL_API void compare();

    /// Ends the message, and tells the objects what `compare` last found.
    KEEL_API void tell();

private:
    struct watched_field {
        object_ptr target;
        const field_shape* field;
        /// Where its bytes end in `values_`. They start where those of the field before it end.
        std::size_t end;
        bool is_changed = false;
    };

    /// It keeps the objects and arrays of the values alive, so equal numbers mean equal handles.
    box<encoder> values_;
    vector<watched_field> fields_;
    address_map objects_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/field_watcher.ipp>
#endif
