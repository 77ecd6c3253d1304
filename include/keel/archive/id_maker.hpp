#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/id_index.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/object/any_object.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The objects of one save, by place.
struct saved_objects {
    slice<const any_object* const> sources;
    /// The index of the definition of each one's class.
    const std::uint32_t* definitions;
    function_ref<std::string_view(std::uint32_t definition)> class_name;
};

/// Whether the calling thread's new ids follow from `seed_ids`.
KEEL_API bool are_ids_seeded() noexcept;

/// One new id for an object of this class, outside any save.
KEEL_API std::string new_id_text(std::string_view class_name);

/// Makes the new ids of one save, a block at a time, and gives them to their objects.
class id_maker {
public:
    /// `ids` has the id that each object is believed to have, and receives the new ones. If `taken`
    /// is not null, no new id equals one in there. The caller holds the file's lock.
    KEEL_COLD KEEL_API id_maker(const saved_objects& objects, id_list& ids, id_file& file,
                                std::size_t count, id_index* taken);

    /// Asks for an id. It returns false as `flush` does.
    [[nodiscard]] bool add(std::uint32_t place, text_position position) {
        prefetch_id(objects_.sources[place]);
        prefetch_line(objects_.definitions + place);
        wanted_[count_++] = {place, position};
        return count_ < wanted_.size() || flush();
    }

    /// Makes the ids that were asked for. False if another thread has changed an object's id first.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool flush();

    [[nodiscard]] id_batch& batch() const noexcept { return builder_.batch(); }

    /// The ids of objects that are saved from their own destructors, and so cannot hold one.
    vector<id_handle> unattached;

private:
    /// An object that waits for its id.
    struct request {
        std::uint32_t place;
        text_position position;
    };

    KEEL_COLD inline void make_prefix(id_prefix& prefix, std::uint32_t definition) const;

    /// Draws numbers until the id is not in `taken_`.
    KEEL_COLD inline void avoid_taken(id_record& id) noexcept;

    /// The case of an object that has an id already, or that is being destroyed.
    KEEL_COLD inline bool attach_with_care(std::uint32_t place, const id_record& id) noexcept;

    const saved_objects& objects_;
    id_list& ids_;
    id_index* taken_;
    id_builder builder_;
    /// The state of `next_random`: the thread's if it is seeded, and otherwise `own_state_`.
    std::uint64_t* state_;
    std::uint64_t own_state_ = 0;
    std::array<request, id_block::most_records> wanted_;
    std::size_t count_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/id_maker.ipp>
#endif
