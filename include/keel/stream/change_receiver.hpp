#pragma once

#include <keel/archive/loader.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/sections.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/stream/attachment_backup.hpp>
#include <keel/stream/baseline.hpp>
#include <keel/stream/cycle_collector.hpp>
#include <keel/stream/field_watcher.hpp>
#include <keel/stream/value_updater.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Looks after the objects that a reader has from earlier messages. It puts them back as they were
/// if a read fails, and frees the cycles that they are left in.
///
/// It is also the reader's part of `resend_changes`. From the first message with a Changes section
/// on, it keeps the baseline. It makes each changed object's record from that and the delta, and
/// has a `value_updater` read what differs.
class change_receiver final : public loader::extension, private value_visitor {
public:
    /// It joins the loader, which must not read once this has been destroyed.
    explicit change_receiver(loader& messages) noexcept : with_(messages.extend(*this)) {}

    change_receiver(const change_receiver&) = delete;
    change_receiver& operator=(const change_receiver&) = delete;

    ~change_receiver() {
        if (cycles_.has_suspects()) {
            attempt([this] { cycles_.end_stream(); }); // it may run a codec or a setter
        }
    }

    /// Whether the message's value is being dropped.
    bool is_skipping = false;

    /// Call it after each message that has been read. It runs the `on_changed` hooks.
    void commit() {
        if (needs_end_) [[unlikely]] {
            end_message();
        }
    }

    /// Call it after each read that has failed.
    KEEL_COLD KEEL_API void roll_back();

private:
    /// One entry of the Changes section.
    struct changed_object {
        object_id id;
        bool has_new_wires;
        /// Where its new record lies in `records_`.
        std::size_t begin;
        std::size_t end = 0;
    };

    /// Writes the reader's own values with the stream's numbers.
    class present_encoder;

    KEEL_API bool read_tables(const section_table& sections) override;
    KEEL_API result<void> read_first_records(const frame& message) override;
    KEEL_API bool end_records() override;
    KEEL_API void end_message();

    inline void note_retired(file_bytes section);

    /// Reads the Classes section, and notes the objects that are sent again as they are now.
    KEEL_NOINLINE inline bool prepare_updates(file_bytes classes);

    inline bool read_entry();

    [[nodiscard]] std::string_view record_of(const changed_object& changed) const noexcept {
        return std::string_view{records_}.substr(changed.begin, changed.end - changed.begin);
    }

    [[nodiscard]] std::uint32_t class_of(object_id id) const noexcept {
        return with_.in.objects[id - 1].class_index;
    }

    [[nodiscard]] const class_plan& plan_of(object_id id) const noexcept {
        return with_.objects.classes[class_of(id)];
    }

    inline bool read_record(const changed_object& changed, present_encoder& present);
    inline bool update(const changed_object& changed, any_object& target, present_encoder& present);

    /// Those of the object's class and its bases.
    inline const vector<const shape*>& shapes_of(const any_object& target);

    /// Fails the read with the walker's error.
    KEEL_COLD inline bool fail_walking();

    // These fill `retired_`.
    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention) override;

    loader::parts with_;
    baseline last_;
    field_watcher watcher_;
    attachment_backup attachments_;
    cycle_collector cycles_{with_};
    bool has_begun_ = false;
    /// Whether `end_message` has anything to do.
    bool needs_end_ = false;

    // The rest is for one attempt to read a message.

    value_walker walker_;
    vector<changed_object> changed_;
    std::string records_;
    /// The part of the body that follows the root, and where the body starts in the stream.
    std::string_view whole_records_;
    std::uint64_t offset_ = 0;
    /// The old record that is being read, and the places in it whose numbers have been retired.
    const baseline::record* before_ = nullptr;
    vector<std::uintptr_t> retired_;
    /// For each class, its index in `class_shapes_` plus one.
    address_map class_numbers_;
    vector<vector<const shape*>> class_shapes_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/change_receiver.ipp>
#endif
