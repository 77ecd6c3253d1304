#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/edit_writer.hpp>
#include <keel/patch/options.hpp>
#include <keel/patch/patch_loader.hpp>
#include <keel/patch/place_edit.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Checks the changes of a patch against living values, and converts their new values. It changes
/// nothing that lives. Each function gives whether the place will change.
class edit_planner {
public:
    /// What the parts of one `apply` share.
    struct tools {
        const patch_view& patch;
        const apply_options& options;
        patch_loader& values;
        edit_writer& writer;
        place_path& path;
        value_walker& walker;
    };

    /// The type of a place on each side. It is null on a side that lacks the place.
    struct saved_types {
        const saved_type* sides[2];
    };

    explicit edit_planner(const tools& shared) noexcept : with_(shared), path_(shared.path) {}

    KEEL_API result<bool> plan(const part& place, const saved_types& types, const change& wanted,
                               place_edit& made);

    /// Adds the edit of one field to `made`. The field is found by its name in the patch.
    KEEL_API result<void> plan_field(const field_owner& owner, const saved_types& fields,
                                     const change& wanted, place_edit& made);

    /// For a place that is not there: fails, or with `stale::skip` reports it.
    KEEL_COLD KEEL_API result<void> miss(text_parts reason);
    KEEL_COLD KEEL_API result<void> miss_object(object_id number);

    /// For a place that is not as the patch expects: fails with `stale::refuse`.
    KEEL_API result<void> differ(const char* reason);

    /// Whether some edit since this was cleared will run a setter or a codec.
    bool runs_user_code = false;

private:
    [[nodiscard]] bool checks_old_values() const noexcept {
        return with_.options.stale == stale::refuse;
    }

    /// Reads one side's value. `made` stays empty if the value cannot be used, and was reported.
    inline result<void> read_new(const saved_type& saved, std::string_view bytes, const shape& type,
                                 held& made);
    /// The same for a value that is only looked for. One that mentions a missing object is no
    /// error.
    inline result<void> read_old(const saved_type& saved, std::string_view bytes, const shape& type,
                                 held& made);

    inline result<void> check_old_value(const part& place, const saved_type* saved,
                                        const change& wanted);

    inline result<bool> plan_whole(const part& place, const saved_types& types,
                                   const change& wanted, place_edit& made);

    /// Plans and writes the change in `copy`, which the edit of a property or a stand-in then gives
    /// back.
    KEEL_NOINLINE inline result<bool> edit_copy(const saved_types& types, const change& wanted,
                                                held& copy);

    /// Plans the change of a part that has been found, and adds it to the parent's edit if need be.
    inline result<void> plan_part(const part& place, const saved_types& types, const change& wanted,
                                  place_edit inner, place_edit& parent);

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
    KEEL_NOINLINE inline result<void> plan_elements(const part& place, const saved_types& types,
                                                    const change& wanted, place_edit& made);
    KEEL_NOINLINE inline result<void> plan_handles(const part& place, const saved_types& types,
                                                   const change& wanted, place_edit& made);
    KEEL_NOINLINE inline result<void> plan_entries(const part& place, const saved_types& types,
                                                   const change& wanted, place_edit& made);
    /// `erased` has the addresses of the entries that are to be erased.
    inline result<void> plan_entry(const part& place, const saved_types& types,
                                   const change& wanted, place_edit& made, address_map& erased);

    KEEL_COLD inline result<void> fail_type(const saved_type& saved, const shape& type) const;

    tools with_;
    place_path& path_;
};

/// The same change of a struct, a tuple, an array or a record, as a whole change of each of its
/// parts. `parts_of` splits one side's value.
KEEL_API change split_change(const change& whole,
                             function_ref<value_parts(std::size_t side)> parts_of);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/edit_planner.ipp>
#endif
