#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/instance/graph_value.hpp>
#include <keel/patch/value_walker.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Copies values from one `saved_graph` to another, in which their handles have other numbers.
/// Arrays without handles are not copied.
class value_copier {
public:
    /// It refers to both. `renumber` may give zero.
    value_copier(arena& memory, function_ref<object_id(object_id)> renumber) noexcept
        : memory_(memory), renumber_(renumber) {}

    KEEL_API graph_value copy(const graph_value& value);

    /// An error if arrays were nested too deeply.
    [[nodiscard]] const result<void>& status() const noexcept { return walker_.status; }

private:
    arena& memory_;
    function_ref<object_id(object_id)> renumber_;
    value_builder out_;
    value_walker walker_;
    /// For each array that has been copied, the index of its copy plus one.
    address_map numbers_;
    vector<const graph_array*> arrays_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/value_copier.ipp>
#endif
