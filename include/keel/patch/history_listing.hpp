#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>

namespace keel::inline KEEL_ABI::detail {

class history_baseline;
class history_state;

/// A history's entry in the runtime's list of all histories, by which any thread can ask whether
/// that history has some objects. The question reads only the baseline's index, under the `lock`.
struct history_listing final : service, counted<history_listing> {
    /// Adds one to the list.
    KEEL_API static counted_ptr<history_listing> add(history_state& listed);
    KEEL_API void remove() noexcept;

    /// The histories whose committed graphs have any of these objects. So they belong to the thread
    /// that edits those.
    KEEL_API static vector<history_state*> find(const vector<object_ptr>& objects);

    history_state* state = nullptr;
    /// Guards `baseline`, and the index of the baseline that it points to.
    spin_lock lock;
    /// Null while the history has none, or is updating it.
    const history_baseline* baseline = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_listing.ipp>
#endif
