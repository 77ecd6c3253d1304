#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/patch_loader.hpp>
#include <keel/patch/pinned_objects.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Sees to it that a patch's moves drop no object from a graph that has moved on. Say the patch
/// puts the hero in the chest, and the graph has the chest in the hero by now. Or the chest is
/// gone.
///
/// Whether a move can be made depends on all the other changes. So the patch is written, and taken
/// back if an object was lost. With `stale::skip` that object is then pinned, for another attempt.
class move_checker {
public:
    /// `image` is that of the whole graph before the patch.
    move_checker(const patch_view& patch, const graph_image& image) noexcept
        : patch_(patch), image_(image) {}

    /// Whether objects may have other owners than the patch expects. It may hash the graph.
    [[nodiscard]] KEEL_API bool has_moved_on() const;

    /// The numbers of the objects that the patch moves, and that may be somewhere else by now.
    [[nodiscard]] KEEL_API vector<object_id> unsure_moves() const;

    /// After the writes: gives the id of a moved object that is no longer in the graph, or null. It
    /// pins the objects that the loss comes from.
    KEEL_API result<const id_record*> find_lost(const catalog& types, const part& root,
                                                const patch_loader& values, const limits& most);

    [[nodiscard]] const pinned_objects& pinned() const noexcept { return pinned_; }

    /// `find_lost` has pinned more objects, so another attempt would do something else.
    bool may_try_again = false;

private:
    void pin(const id_record& id) { may_try_again = pinned_.add(id) || may_try_again; }

    /// Counts a failed attempt. Each move that is left out may block another. A long chain of those
    /// would take an attempt for each, so in the end all moves are left out.
    bool should_pin_all() noexcept {
        constexpr std::size_t most_failures = 8;
        return ++failures_ >= most_failures;
    }

    /// Pins those of the `lost` objects that were not merely carried off inside another of them.
    KEEL_COLD inline result<void> pin_outermost(const catalog& types,
                                                const vector<any_object*>& lost,
                                                const address_map& present, const limits& most);

    /// Pins the objects and their owners before the patch, up to those that are still `present`.
    KEEL_COLD inline result<void> pin_with_owners(const vector<any_object*>& objects,
                                                  const address_map& present);

    const patch_view& patch_;
    const graph_image& image_;
    pinned_objects pinned_;
    std::size_t failures_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/move_checker.ipp>
#endif
