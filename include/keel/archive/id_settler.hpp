#pragma once

#include <keel/archive/id_maker.hpp>
#include <keel/archive/text_order.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/id_index.hpp>
#include <keel/format/instance_support.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Of the objects that have one id, the one whose claim comes first in this list keeps it. Among
/// equals, the first in an `ownership_walk` does.
enum class id_claim : std::uint8_t {
    /// It is from the file that is being saved, and no other id of that file can equal it.
    certain,
    /// It is from that file, but its id was chosen or seeded.
    own,
    /// It is from another file, or from none.
    guest,
    /// The same, but it `gives_way`.
    latecomer,
    /// It has no id.
    none,
};

inline id_claim claim_of(const id_record& id, const id_file* file) noexcept {
    if (file == nullptr || file_of(id) != file) {
        return id.batch().gives_way ? id_claim::latecomer : id_claim::guest;
    }
    return id.batch().may_repeat ? id_claim::own : id_claim::certain;
}

/// How far a loop over a save's objects looks ahead, to bring their ids into the cache.
inline constexpr std::size_t places_ahead = 48;

/// The ids that a save has used and that no file has had yet.
class unfiled_ids {
public:
    /// Called once the file exists. From then on, these ids make a default save write ids.
    KEEL_API void commit() noexcept;

    /// The file that was saved.
    counted_ptr<id_file> file;
    /// The ids that the save made.
    counted_ptr<id_batch> batch;
    vector<id_handle> others;
    /// The objects that had to give up an id, because another had it too.
    vector<renamed_object> repeats;
};

/// Gives each object of a save an id that no other has, and a position in the file. A "guest" is an
/// object whose record has no position in this file, so the file keeps that in a list. A "repeat"
/// is an object that must give up its id, because another has a better claim to it.
class id_settler {
public:
    /// `ids` is as for an `id_maker`. `result.file` is the file that is being saved.
    id_settler(const saved_objects& objects, id_list& ids, const vector<owned_places>& owned,
               unfiled_ids& result) noexcept
        : objects_(objects), ids_(ids), owned_(owned), result_(result) {}

    /// False if `ids` has become out of date, so that the caller must read it again and start over.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool run(bool is_new_file);

    /// The places, in the order of the text.
    vector<std::uint32_t> order;

private:
    /// Sorts the objects that have a position in their records, and counts the others.
    inline void survey(position_sorter& sorter);

    /// The part that only a graph with new objects, guests or chosen ids needs.
    KEEL_COLD inline bool settle(position_sorter& sorter, bool is_new_file);

    /// Gives positions, and has ids made. `sorter` is null for a new file. False if another thread
    /// has changed an id.
    KEEL_NOINLINE inline bool place_all(const ownership_walk& walk, id_maker& maker,
                                        position_sorter* sorter);

    /// Fills `taken_`, `hashes_` and `is_repeat_`. False if an object that `survey` has sorted is a
    /// repeat.
    KEEL_COLD inline bool find_repeats(const vector<std::uint32_t>& walk, id_file& file);

    /// Makes the file's next ids newer than those of its guests.
    KEEL_COLD inline void raise_generation(id_file& file) const noexcept;

    /// Fills `guest_positions_` from the file's list of guests, and takes those out of the list.
    KEEL_COLD inline void recall_guests(id_file& file);

    const saved_objects& objects_;
    id_list& ids_;
    const vector<owned_places>& owned_;
    unfiled_ids& result_;
    /// How many objects need a new id.
    std::size_t lacking_ = 0;
    std::size_t guests_ = 0;
    bool may_have_repeats_ = false;
    box<id_index> taken_;
    /// By place. Each of these is empty if it is not needed.
    vector<bool> is_repeat_;
    vector<std::uint64_t> hashes_;
    vector<text_position> guest_positions_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/id_settler.ipp>
#endif
