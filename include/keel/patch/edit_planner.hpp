#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/format/schema.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/container_planner.hpp>
#include <keel/patch/place_edit.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/value/held.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Checks the changes of a patch against living values, and converts their new values. It changes
/// nothing that lives. Each function gives whether the place will change.
class edit_planner final : public container_planner {
public:
    explicit edit_planner(const tools& shared) noexcept : container_planner(shared) {}

    KEEL_API result<bool> plan(const part& place, const saved_types& types, const change& wanted,
                               place_edit& made) override;

    /// Adds the edit of one field to `made`. The field is found by its name in the patch.
    KEEL_API result<void> plan_field(const field_owner& owner, const saved_types& fields,
                                     const change& wanted, place_edit& made);

    /// Whether some edit since this was cleared will run a setter or a codec.
    bool runs_user_code = false;

private:
    inline result<bool> plan_whole(const part& place, const saved_types& types,
                                   const change& wanted, place_edit& made);

    /// Plans and writes the change in `copy`, which the edit of a property or a stand-in then gives
    /// back.
    KEEL_NOINLINE inline result<bool> edit_copy(const saved_types& types, const change& wanted,
                                                held& copy);

    /// The `converted` entry that a load would use for this saved field, or null.
    inline const field_conversion* conversion_for(const field_owner& owner, const saved_type& saved,
                                                  const field_shape* field);
    KEEL_COLD inline result<void> plan_conversion(const field_conversion& conversion,
                                                  const saved_type& saved, const change& wanted,
                                                  place_edit& made);

    KEEL_NOINLINE inline result<void> plan_struct(const part& place, const saved_types& types,
                                                  const change& wanted, place_edit& made);
    KEEL_NOINLINE inline result<void> plan_content(const part& place, const saved_types& types,
                                                   const change& wanted, place_edit& made);
};

/// The same change of a struct, a tuple, an array or a record, as a whole change of each of its
/// parts. `parts_of` splits one side's value.
KEEL_API change split_change(const change& whole,
                             function_ref<value_parts(std::size_t side)> parts_of);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/edit_planner.ipp>
#endif
