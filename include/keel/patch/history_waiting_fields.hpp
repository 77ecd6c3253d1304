#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/patch_data.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Uncommitted changes that an undo or a redo can leave for a later commit, although it writes
/// other fields of their objects. So an object that keeps moving does not keep its steps from being
/// undone.
///
/// A field can wait if its bytes mean the same in any image: it has no handle, shared array or
/// variant. None can if the step runs a setter of its object, since that may write any field.
class waiting_fields {
public:
    /// Finds them in an update of the objects that the patch has `changes` for.
    KEEL_API void find(const catalog& types, const graph_update& update, const patch_data& patch,
                       const vector<object_change>& changes);

    [[nodiscard]] bool empty() const noexcept { return fields_.empty(); }

    /// Gives those fields their committed values in the update's image, which must be partial.
    KEEL_API void hide_in(const graph_update& update) const;

private:
    /// For each key, its index in `fields_` plus one.
    address_map numbers_;
    /// The indices of the waiting fields of one object.
    vector<vector<std::size_t>> fields_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_waiting_fields.ipp>
#endif
