#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/class_info.hpp>
#include <keel/catalog/found_name.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/any_object.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The fields that a cursor shows of a class or a struct. Those of each base come in turn: first
/// the saved ones, and then the transient ones that keel can look into.
class field_list {
public:
    explicit field_list(const class_info& info) noexcept : layers_(keel_layers(info)) {}
    explicit field_list(const shape& record) noexcept : record_(&record) {}

    /// Sets `found` to the field at `index`, if there is one, and gives the number of all of them.
    KEEL_API std::size_t find(std::size_t index, const field_shape*& found) const;

    /// All of them. C++ gives a member's offset only when there is a `sample` to measure.
    [[nodiscard]] KEEL_API vector<listed_field> measure(const void* sample) const;

private:
    /// `use` also learns whether the field is in a facet.
    inline void for_each(function_ref<void(const field_shape&, bool)> use) const;

    slice<const class_layer* const> layers_;
    const shape* record_ = nullptr;
};

/// The fields of an object's class, as the catalog remembers them. Null if it lacks the class.
KEEL_API const found_name* layout_of(const catalog& types, const any_object& sample);

/// The error for an object whose class the catalog lacks.
KEEL_COLD KEEL_API error lacks_class_of(const any_object& target);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/field_list.ipp>
#endif
