#pragma once

#include <keel/archive/object_table.hpp>
#include <keel/archive/wire_loader.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/match/gaps.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Fills the objects of one message from their records.
class record_reader {
public:
    record_reader(const catalog& types, decoder& in, object_table& objects, gap_follower& gaps,
                  wire_loader& wires) noexcept
        : types_(types), in_(in), objects_(objects), gaps_(gaps), wires_(wires) {}

    KEEL_NOINLINE KEEL_API result<void> read_all();

private:
    KEEL_ALWAYS_INLINE bool read_record(decoder::entry& entry);

    /// The decoder's error, in the record of this object.
    KEEL_COLD inline result<void> failure_in(object_id id);

    inline bool fill(const decoder::saved_class& type, any_object& target);

    /// The same for an object whose setters may fire signals. See `signal_blocker`.
    KEEL_NOINLINE inline bool fill_with_signals_blocked(const decoder::saved_class& type,
                                                        const decoder::entry& entry);

    /// Creates the object if only dropped data has mentioned it, and gives it fresh kept data.
    KEEL_NOINLINE inline bool prepare_record(decoder::entry& entry);

    /// For a class that is skipped, retired or refused.
    KEEL_NOINLINE inline bool skip_record(const class_plan& type);

    const catalog& types_;
    decoder& in_;
    object_table& objects_;
    gap_follower& gaps_;
    wire_loader& wires_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/record_reader.ipp>
#endif
