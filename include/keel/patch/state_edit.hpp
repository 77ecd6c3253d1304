#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/format/instances.hpp>
#include <keel/object/any_object.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/patch_loader.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Changes the `instance_state` of one object. A snapshot has that as three more fields of an
/// instance's root, so every patch and every undo carries it.
class state_edit {
public:
    /// Reads those of the object's changed `fields` that belong to the state. `is_whole` says that
    /// they are all that the object is to have.
    KEEL_API result<void> plan(patch_loader& values, const any_object& target, const change& fields,
                               bool is_whole);

    /// Whether this part of that change is one of them.
    [[nodiscard]] bool takes(const change& field) const noexcept {
        const std::size_t side = field.is_erasure() ? old_side : new_side;
        return field.sides[side].index >= first_[side];
    }

    [[nodiscard]] bool is_planned() const noexcept { return is_planned_; }

    /// Gives the object the new state, and keeps the old. So a second call takes the first back.
    KEEL_API void exchange(any_object& target);

private:
    static constexpr std::size_t none = ~std::size_t{0};

    /// For each side, the index of the state's first field.
    std::size_t first_[2] = {none, none};
    bool is_planned_ = false;
    box<instance_state> state_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/state_edit.ipp>
#endif
