#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/edit_log.hpp>
#include <keel/patch/place_edit.hpp>
#include <keel/value/held.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// `insert_entry` for an element, or a key and its value, that the caller has already read. Either
/// of the two may be empty.
KEEL_API result<void> insert_held(const part& container, std::size_t index, const held& key,
                                  const held& element, const part& model = {});

/// Makes the erasures and insertions of one `place_edit` in a list, a set or a map, or takes them
/// back. Its errors have no place yet.
class container_writer {
public:
    /// Without a log, the edit cannot be taken back.
    container_writer(const part& container, place_edit& edit, edit_log* log) noexcept
        : container_(container), edit_(edit), log_(log) {}

    KEEL_NOINLINE KEEL_API result<void> write();

    /// Takes back as much as was done, unless the edit has logged the whole container.
    KEEL_COLD KEEL_API result<void> undo();

private:
    using entries = vector<place_edit::entry>;

    /// Whether it is a list with so many edits that they are made together.
    [[nodiscard]] inline bool has_many() const noexcept;

    /// Logs an element, or a map's value, before it is erased.
    inline void remember(place_edit::entry& entry, const part& found);

    inline result<void> erase(place_edit::entry& entry);
    inline result<void> insert(const place_edit::entry& entry, std::size_t index);

    /// These make all the erasures, or all the insertions, at the end of the list where that is
    /// quick: the front of a linked list, and the back of any other. So each element that stays is
    /// moved only a few times, and keeps its transient members.
    inline result<void> erase_together(entries& erased);
    inline result<void> insert_together(const entries& inserted);
    inline void erase_at_end(std::size_t count);

    /// The indices below `count`, with those of the `chosen` at that end, from the inside outwards.
    [[nodiscard]] inline vector<std::size_t> gathered(std::size_t count,
                                                      const entries& chosen) const;

    /// Makes a list anew with all its insertions and erasures. That is quicker than many of those,
    /// and is the only way if its elements cannot be moved.
    inline result<void> rebuild();

    part container_;
    place_edit& edit_;
    edit_log* log_;
};

/// The error for a place that was there when its edit was planned.
KEEL_COLD KEEL_API error place_is_gone();

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/container_writer.ipp>
#endif
