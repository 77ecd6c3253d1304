#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/format/schema.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/edit_writer.hpp>
#include <keel/patch/options.hpp>
#include <keel/patch/patch_loader.hpp>
#include <keel/patch/pinned_objects.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/value/held.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Reads the values of a patch's changes, and deals with a graph that is not as they expect. It is
/// the base of the planners.
class change_checker {
public:
    /// What the parts of one `apply` share.
    struct tools {
        const patch_view& patch;
        const apply_options& options;
        patch_loader& values;
        edit_writer& writer;
        place_path& path;
        value_walker& walker;
        const pinned_objects& pinned;
    };

    /// The type of a place on each side. It is null on a side that lacks the place.
    struct saved_types {
        const saved_type* sides[2];
    };

    /// For a place that is not there: fails, or with `stale::skip` reports it.
    KEEL_COLD KEEL_API result<void> miss(text_parts reason);
    KEEL_COLD KEEL_API result<void> miss_object(object_id number);

    /// For a place that is not as the patch expects: fails with `stale::refuse`.
    KEEL_API result<void> differ(const char* reason);

protected:
    explicit change_checker(const tools& shared) noexcept : with_(shared), path_(shared.path) {}

    /// The types of one of the parts of a change.
    KEEL_API static saved_types types_of_part(const saved_types& whole,
                                              const change& inner) noexcept;

    /// Reads a value for a place. `made` stays empty if the value cannot be used, and was reported.
    KEEL_API result<void> read_new(const saved_type& saved, std::string_view bytes,
                                   const shape& type, held& made);
    /// The same for a key, which may be only looked for. So it may own a pinned object.
    KEEL_API result<void> read_key(const saved_type& saved, std::string_view bytes,
                                   const shape& type, held& made);
    /// The same for a value that is to go. One that mentions a missing object is no error.
    KEEL_API result<void> read_old(const saved_type& saved, std::string_view bytes,
                                   const shape& type, held& made);

    /// With `stale::refuse`, fails unless the place has the old side's value.
    KEEL_API result<void> check_old_value(const part& place, const saved_type* saved,
                                          const change& wanted);

    /// For a change that would give a pinned object an owner, or take it from one.
    KEEL_COLD KEEL_API result<void> miss_pinned();

    KEEL_COLD KEEL_API result<void> fail_type(const saved_type& saved, const shape& type) const;

    tools with_;
    place_path& path_;

private:
    [[nodiscard]] bool checks_old_values() const noexcept {
        return with_.options.stale == stale::refuse;
    }
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/change_checker.ipp>
#endif
