#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/gaps.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Brings a living object from one of a stream's records to the next. It compares the two by their
/// saved types, and has the decoder read only the parts that differ, each into its place. A part
/// that it cannot find in the living value is read with the whole value around it.
///
/// It reads the new bytes in order, because that gives shared arrays their numbers.
class value_updater {
public:
    /// One value in the two records. Without `before`, which is then empty, all of it is read.
    struct saved_pair {
        const saved_type* type;
        std::string_view before;
        std::string_view after;
    };

    /// The two records of an object. Each must suit its fields, which differ if the class has been
    /// defined again.
    struct record_pair {
        const vector<const saved_type*>& old_fields;
        const vector<const saved_type*>& fields;
        std::string_view before;
        std::string_view after;
        /// The position of `after` in the stream, for errors.
        std::uint64_t offset;
        /// The `order_of` each handle and array in `before` whose number has been retired since,
        /// ascending.
        const vector<std::uintptr_t>& retired;
    };

    /// Gives the bytes that stand for one of the object's fields as it is now. Its other argument
    /// is what the last record had, or is empty.
    using present_bytes =
        function_ref<std::string_view(const field_shape& field, const saved_pair& saved)>;

    /// The same for a list whose length the reader has changed.
    using present_list = function_ref<std::string_view(const part& list, const saved_type& type)>;

    /// Without `lists`, such a list is read whole.
    value_updater(decoder& in, gap_follower& gaps, value_walker& walker, const record_pair& records,
                  const present_list* lists) noexcept
        : in_(in), gaps_(gaps), walker_(walker), records_(records), lists_(lists) {}

    /// `shapes` are those of the class's bases and then its own. `how` is null if the class is as
    /// it was saved. If `present` is not null, it is compared in place of the old record.
    [[nodiscard]] KEEL_API bool update_object(any_object& target, slice<const shape* const> shapes,
                                              const plan* how, const present_bytes* present);

private:
    /// What has become of a value that was to be updated in parts.
    enum class outcome : std::uint8_t {
        done,
        failed,
        /// It must be read whole. None of its new bytes have been read.
        whole,
    };

    /// Both sides of a value, split into their parts.
    struct split_pair {
        const saved_type& type;
        value_parts before;
        value_parts after;

        [[nodiscard]] saved_pair at(std::size_t old_index, std::size_t new_index) const noexcept {
            return {&type_of_part(type, new_index, after.choice), before[old_index],
                    after[new_index]};
        }
    };

    /// The parts that lie between the equal starts and the equal ends of two lists or maps.
    struct middle {
        std::size_t first;
        std::size_t old_end;
        std::size_t new_end;
    };

    /// Gives a struct's or a class's field by its index in the saved type.
    using saved_fields = function_ref<saved_pair(std::size_t index)>;

    [[nodiscard]] inline bool is_current(std::string_view before) const noexcept;
    [[nodiscard]] inline bool is_same(const saved_pair& saved) const noexcept;
    [[nodiscard]] inline middle find_middle(const split_pair& saved, std::size_t width) const;

    /// Makes these bytes the decoder's input.
    inline void look_at(std::string_view bytes) noexcept;

    inline bool update(const part& place, const plan* how, const saved_pair& saved);
    inline outcome update_parts(const part& place, const plan* how, const saved_pair& saved);

    inline bool update_fields(void* owner, slice<const shape* const> shapes, const plan* how,
                              saved_fields saved, const present_bytes* present);

    /// Updates a field in parts if it can. If the outcome is `whole`, the decoder is ready to read
    /// it. `field` is null if the saved value does not go straight to one.
    inline outcome update_field(void* owner, const field_shape* field, const plan* how,
                                saved_pair saved, const present_bytes* present);

    KEEL_NOINLINE inline outcome update_content(const part& place, const plan* how,
                                                const split_pair& saved);
    KEEL_NOINLINE inline outcome update_elements(const part& place, const plan* how,
                                                 const split_pair& saved);
    KEEL_NOINLINE inline outcome update_entries(const part& place, const plan* how,
                                                const split_pair& saved);

    /// For each old element of the middle, the index in the middle of its new one, or `no_partner`.
    [[nodiscard]] inline vector<std::size_t> find_partners(const split_pair& saved,
                                                           const middle& between) const;

    inline bool read_held(const shape& type, const plan* how, std::string_view bytes, held& made);

    /// Adds a key and its value, which is empty for a set.
    inline bool insert(const part& container, const held& key, const held& element);

    decoder& in_;
    gap_follower& gaps_;
    value_walker& walker_;
    const record_pair& records_;
    const present_list* lists_;
    std::size_t depth_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/value_updater.ipp>
#endif
