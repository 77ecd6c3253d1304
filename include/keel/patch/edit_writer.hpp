#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/edit_log.hpp>
#include <keel/patch/place_edit.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/reflect/load_context.hpp>
#include <keel/value/held.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Carries out `place_edit`s, and takes them back if one fails. It logs each value before it
/// changes that.
///
/// Users' code runs between the edits, and may change anything. So each edit finds its place anew.
class edit_writer {
public:
    /// Errors get their place from `path`. It uses the thread's `conversion_services`.
    edit_writer(place_path& path, value_walker& depth) noexcept : path_(path), depth_(depth) {}

    KEEL_API result<void> write(const part& place, place_edit& edit);

    /// Writes the members, and then runs the setters as a load does.
    KEEL_API result<void> write(const field_owner& owner, place_edit& edit);

    /// Logs a value, or all saved fields, before an edit whose setters may change more than it
    /// names.
    logged_value log(const part& place) { return log_.add(place); }
    KEEL_API vector<logged_value> log(const field_owner& owner);

    // These take back as much of an edit as was done. Nothing may be logged after the first of
    // them. A place that cannot be put back is added to `left_changed`.

    KEEL_API void undo(const part& place, place_edit& edit);
    KEEL_API void undo(const field_owner& owner, place_edit& edit);
    KEEL_API void put_back(const part& place, logged_value logged);
    KEEL_API void put_back(const field_owner& owner, const vector<logged_value>& logged);

    vector<std::string> left_changed;

    /// Whether a field differs from its logged value, which it reads into the empty `old`. Nothing
    /// may be logged after this either.
    KEEL_API bool has_changed(const field_shape& field, const void* owner, logged_value logged,
                              held& old);

    /// Whether two values of one type have the same saved form, with the very same objects.
    KEEL_API bool are_identical(const part& left, const part& right);

private:
    inline result<void> assign(const part& place, const part& value);

    /// Calls `visit` with each of the edit's parts that is still there, and stops at a failure.
    template <class Visit>
    result<void> for_each_part(const part& whole, place_edit& edit, Visit visit);

    KEEL_NOINLINE inline result<void> run_setters(const field_owner& owner, place_edit& edit);

    KEEL_COLD inline void note_failure(const result<void>& status);

    place_path& path_;
    value_walker& depth_;
    edit_log log_;
    load_context no_services_;
    encoder scratch_{nesting{default_nesting_limit}};
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/edit_writer.ipp>
#endif
