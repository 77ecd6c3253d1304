#pragma once

#include <keel/archive/record_writer.hpp>
#include <keel/archive/saver.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/history.hpp>
#include <keel/codec/message_layout.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/stream/baseline.hpp>
#include <keel/stream/change_scanner.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The writer's part of `resend_changes`. It keeps the baseline, and finds the objects that differ
/// from it. The saver writes their records whole, right after the root. This then takes those out
/// of the body, and puts their deltas in the Changes section.
///
/// A message takes `begin`, the saver's `write`, `finish`, and then `end`.
class change_sender final : public saver::extension {
public:
    /// It refers to `sent`.
    explicit change_sender(history& sent) noexcept : sent_(sent) { sent.new_arrays = &arrays_; }

    /// `resent` are the objects that go whole with this message. They must ascend.
    KEEL_API void begin(bool sends_changes, const vector<numbered_object>& resent);

    /// Appends the Changes section, and returns where the tables start once the body is shorter.
    KEEL_API std::size_t finish(encoder& out, std::size_t tables_start);

    /// Releases the objects that the message has made it hold. The baseline moves on only if the
    /// message was sent.
    KEEL_API void end(bool is_sent) noexcept;

private:
    /// An object that may have changed.
    struct changed_object {
        object_id id;
        object_ptr target;
        /// False while it is only `finding::unsure`.
        bool is_changed;
        bool has_new_wires = false;
        std::uint32_t definition = 0;
    };

    /// What `wires_` is to have for an object.
    struct new_wires {
        object_id id;
        std::string bytes;
    };

    KEEL_API void write_first_records(encoder& out, record_writer& records) override;
    KEEL_API void end_records(encoder& out, record_writer& records) override;

    [[nodiscard]] std::string_view wires_of(object_id id) const noexcept {
        return id <= wires_.size() ? std::string_view{wires_[id - 1]} : std::string_view{};
    }

    /// Notes the object's wires for the baseline, and returns whether they have changed.
    inline bool note_wires(change_scanner& scanner, numbered_object sender);

    /// Appends the object's entry. `distance` is how far its number is above that of the last.
    inline void write_entry(binary_writer& entries, const changed_object& changed,
                            object_id distance, std::string_view record) const;

    history& sent_;
    baseline last_;
    /// By number, what `change_scanner::compare_wires` gave when the object was last carried.
    vector<std::string> wires_;
    /// Whether the reader has been told to keep a baseline.
    bool has_begun_ = false;

    // The rest is for one message.

    bool sends_changes_ = false;
    const vector<numbered_object>* resent_ = nullptr;
    /// By ascending number. Their records are the first of `written_`.
    vector<changed_object> changed_;
    vector<written_record> written_;
    vector<new_wires> new_wires_;
    message_layout arrays_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/change_sender.ipp>
#endif
