#pragma once

#include "merge_state.hpp"
#include "new_fields.hpp"
#include "objects.hpp"
#include "value_merger.hpp"

#include <span>
#include <string>
#include <vector>

namespace tool::merging {

/// Merges the versions of one object: its class, its fields by name, and its wires.
class object_merger {
public:
    /// It remembers results that depend on which objects are held, so make another if that changes.
    explicit object_merger(merge_state& state) noexcept
        : state_(state), work_(state.work), new_fields_(state), values_(state) {}

    /// Both branches must have the object. `ignored_parent` is as in a `value_merger`.
    object merge(object_id number, object_id ignored_parent);

    /// The names of the fields and the signals that a branch has edited in an object of the base.
    /// What follows from its deleting other objects, or from a changed class, is no edit.
    std::vector<std::string> edits_of(side branch, object_id number);

private:
    /// The layout that the result starts from. It is null if the classes clash.
    const layout* choose_class(const three<object>& versions);

    field_list merge_fields(const three<object>& versions, const layout& type);
    value merge_field(const three<object>& versions, const layout& type, field_table::row row);

    [[nodiscard]] bool mentions_held(const object& whole) const noexcept;

    merge_state& state_;
    workspace& work_;
    new_fields new_fields_;
    value_merger values_;
};

} // namespace tool::merging
