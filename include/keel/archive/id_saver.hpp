#pragma once

#include <keel/archive/options.hpp>
#include <keel/codec/binary.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/name_table.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/object/lifetime.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Gives a persistent id to each object of a file that lacks one, and writes the Ids section.
///
/// No id is random, so one graph always gives the same text. If no object has an id yet, each id is
/// a hash of the object's owner, class and position. It then survives most edits even if it is
/// never stored. If some objects have ids, a new one also depends on the whole file, so that two
/// branches do not make the same id.
class id_saver {
public:
    /// An object of the file, with its persistent id.
    struct named_object {
        const any_object* source;
        const persistent_id_entry* id;
        /// Its index in `encoder::objects`.
        std::size_t place;
    };

    /// Gives the name of the class of the object at a place.
    using class_namer = function_ref<std::string_view(std::size_t place)>;

    /// Starts a pass over the graph. A later pass stays in the id space that an earlier one chose.
    KEEL_API void begin(ids wanted);

    /// Whether the file will have ids.
    [[nodiscard]] bool is_on() const noexcept { return is_on_; }

    /// The root value has this type code, and has mentioned the first `count` objects.
    void note_root(std::uint8_t code, std::size_t count) noexcept {
        root_code_ = code;
        root_count_ = count;
    }

    /// Called before each record. With `ids::kept`, an object that has an id turns ids on.
    void note_object(const any_object& source) noexcept {
        if (is_allowed_ && existing_side_block(source) != nullptr) {
            is_on_ = is_on_ || find_id(source) != nullptr;
        }
    }

    /// The record of the object at `owner` was the first to mention those from `first` up to `end`.
    KEEL_NOINLINE KEEL_API void note_owned(std::size_t owner, std::size_t first, std::size_t end);

    /// The id to sort a handle by, or null. During the first pass it may be from another file.
    [[nodiscard]] const persistent_id_entry* find(const any_object& source) const noexcept {
        return is_allowed_ ? find_id(source, space_.get()) : nullptr;
    }

    /// Gives every object an id, once all records are written. It returns true if `find` now gives
    /// other ids than it did during the pass.
    KEEL_NOINLINE KEEL_API bool complete(std::span<const any_object* const> objects,
                                         std::string_view body, class_namer class_name);

    /// After `complete`: the objects in the order that a text file has them.
    [[nodiscard]] const vector<named_object>& named() const noexcept { return named_; }

    /// Appends the section.
    KEEL_COLD KEEL_API void write(binary_writer& out) const;

private:
    /// Some places in `encoder::objects`.
    struct range {
        std::size_t first = 0;
        std::size_t end = 0;
    };

    /// The objects may come from several files. This picks the one that is being saved again; the
    /// others only supplied prefabs. It returns null if no object has an id.
    [[nodiscard]] KEEL_COLD inline counted_ptr<id_space>
    choose_space(std::span<const any_object* const> objects) const;

    /// Makes the missing ids, for each owner before what it owns.
    KEEL_COLD inline void name_the_rest(bool is_new_space, class_namer class_name);

    /// `position` counts the earlier objects of this class that were given an id under this owner.
    KEEL_COLD inline box<persistent_id_entry>
    make_id(std::string_view class_name, const persistent_id_entry* owner, std::size_t position);

    bool is_allowed_ = false;
    bool is_on_ = false;
    counted_ptr<id_space> space_;
    /// For each place, the objects that it owns.
    vector<range> owned_;
    vector<named_object> named_;
    /// The ids in use.
    name_table taken_;
    /// The ids of objects that are saved from their own destructors, and so cannot hold one.
    vector<box<persistent_id_entry>> unattached_;
    std::uint8_t root_code_ = 0;
    std::size_t root_count_ = 0;
    /// What the new ids of this save depend on, besides their objects.
    std::uint64_t salt_ = 0;
    std::uint32_t generation_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/id_saver.ipp>
#endif
