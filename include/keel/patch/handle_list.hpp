#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/any_object.hpp>
#include <keel/patch/change.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Where the changes of a list of handles fall in the list as it is now. Its elements are known by
/// their objects, so the list may have changed since the patch was made. See `list_anchors`.
struct handle_places {
    /// The indices of the elements to erase, ascending.
    vector<std::size_t> erased;

    /// An inserted handle, and its index once the list is complete.
    struct insertion {
        const change* wanted;
        std::size_t index;
    };

    /// By ascending index.
    vector<insertion> inserted;

    /// False if a handle that is to be erased is not there, or one to be inserted is there already.
    bool is_as_expected = true;
};

/// What one of a patch's numbers stands for. A missing object is in no list.
struct found_object {
    const any_object* target;
    bool is_missing;
    /// The list neither gains nor loses it. See `pinned_objects`.
    bool is_pinned;
};

/// `present` has the object of each element. An insertion of a missing object is left out.
/// `owns` says whether the handles are `ref`s.
KEEL_API handle_places place_handles(const vector<const any_object*>& present, const change& list,
                                     function_ref<found_object(object_id)> find, bool owns);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/handle_list.ipp>
#endif
