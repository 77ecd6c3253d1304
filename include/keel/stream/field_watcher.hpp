#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/round_trip.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Notes the fields of the objects that a message is about to write to. Afterwards it finds those
/// that have other values, to call `on_changed` or, if the read has failed, to put them back. It
/// compares the program's own values, so it also sees what setters and conversions have done.
class field_watcher {
public:
    field_watcher() noexcept = default;

    [[nodiscard]] bool empty() const noexcept { return held_.empty(); }

    /// Notes the object's fields as they are now, and returns true. If it is watched already, it
    /// returns false. `is_told` says whether the object is to get `on_changed`.
    KEEL_API bool watch(const catalog& types, any_object& target, bool is_told);

    /// Finds the fields that differ from what was noted, in the objects that are told or in `all`.
    /// It returns whether there are any.
    KEEL_API bool compare(bool all = false);

    /// Ends the message, and tells the objects what `compare` last found.
    KEEL_API void tell();

    /// Gives the fields their noted values again, and ends the message. If a setter refuses, the
    /// objects stay watched, so that the next attempt knows that they are half changed.
    KEEL_COLD KEEL_API void restore(const load_context& context);

private:
    struct watched_field {
        any_object* target;
        const field_shape* field;
        /// Where its bytes end in `values_`. They start where those of the field before it end.
        std::size_t end;
        bool is_told;
        bool is_changed = false;
    };

    /// Forgets the objects and the values. Those that have left the graph are destroyed here.
    inline void clear() noexcept;

    /// It keeps the objects and arrays of the values alive, so equal numbers mean equal handles.
    round_trip values_{nesting{~std::size_t{0}}};
    vector<watched_field> fields_;
    vector<object_ptr> held_;
    address_map objects_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/field_watcher.ipp>
#endif
