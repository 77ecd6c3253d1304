#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/round_trip.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/place_edit.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/value/held.hpp>
#include <keel/value/transfer.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Carries out `place_edit`s, and takes them back if one fails. It logs each value before it
/// changes that, and the log keeps the objects and arrays of those values alive.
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
    KEEL_API logged_value log(const part& place);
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
    inline logged_value log(function_ref<void(encoder&)> write_value);
    inline result<void> read_logged(logged_value logged, const shape& type, held& made);

    inline result<void> assign(const part& place, const part& value);

    /// The place of one of the edit's parts, which has no type if it is gone.
    inline static part find_part(const part& whole, const place_edit& inner);

    /// Calls `visit` with each of the edit's parts that is still there, and stops at a failure.
    template <class Visit>
    result<void> for_each_part(const part& whole, place_edit& edit, Visit visit);

    KEEL_NOINLINE inline result<void> run_setters(const field_owner& owner, place_edit& edit);

    KEEL_NOINLINE inline result<void> edit_entries(const part& container, place_edit& edit);
    inline result<void> erase(const part& container, place_edit::entry& entry);
    inline static result<void> insert(const part& container, const place_edit::entry& entry);

    /// These make all of a list's erasures, or all its insertions, at its end. So each element that
    /// stays is moved only a few times, and keeps its transient members.
    inline result<void> erase_together(const part& list, place_edit& edit);
    inline static result<void> insert_together(const part& list, place_edit& edit);

    /// Makes a list anew with all its insertions and erasures. That is quicker than many of those,
    /// and is the only way if its elements cannot be moved.
    inline result<void> rebuild(const part& list, place_edit& edit);

    KEEL_COLD inline void undo_entries(const part& container, place_edit& edit);
    KEEL_COLD inline void note_failure(const result<void>& status);

    place_path& path_;
    value_walker& depth_;
    transfer log_;
    /// Reads the log, from the first undo on.
    box<decoder> log_reader_;
    load_context no_services_;
    encoder scratch_{nesting{default_nesting_limit}};
};

/// Whether the container finds its entries by key.
inline bool has_keys(const shape& container) noexcept {
    return container.actions->find != nullptr;
}

/// The element with this index, which has no type if there is none.
KEEL_API part element_at(const part& whole, std::size_t index);

/// How many elements or entries a container has.
KEEL_API std::size_t element_count(const part& whole);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/edit_writer.ipp>
#endif
