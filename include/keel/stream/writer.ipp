#pragma once

#include <keel/stream/writer.hpp>

#include <keel/archive/saver.hpp>
#include <keel/codec/history.hpp>
#include <keel/core/assertion.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/sections.hpp>
#include <keel/object/weak.hpp>
#include <keel/stream/change_sender.hpp>
#include <keel/value/inspector.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Whether the type is a `ref`, or a container that has `ref`s with no struct in between.
inline bool consists_of_objects(const shape& type) noexcept {
    bool found = type.code == type_code::ref;
    for (std::size_t index = 0; type.actions->list != nullptr && index < type.parts.size();
         ++index) {
        found = found || consists_of_objects(type.parts[index]());
    }
    return found;
}

/// Lists the objects that are the message itself or its elements. Those in a struct's fields do not
/// count. An object without a side block has never been sent, and gives null.
inline void list_root_objects(part item, vector<side_block*>& found) {
    if (item.type == nullptr || !consists_of_objects(*item.type)) {
        return;
    }
    if (item.type->code != type_code::ref) {
        for (const part each : inspector{}.children(item)) {
            list_root_objects(each, found);
        }
    } else if (const object_ptr target = peek(item).target; target.get() != nullptr) {
        found.push_back(existing_side_block(*target.get()));
    }
}

/// Writes the two sections that only a stream has: what has been destroyed since the last message,
/// and which objects are sent again.
inline void write_stream_sections(encoder& out, const history& sent,
                                  const vector<numbered_object>& updates) {
    binary_writer retired;
    if (!sent.objects.retired().empty() || !sent.arrays.retired().empty()) {
        retired.put_varint(sent.objects.retired().size());
    }
    for (const std::uint32_t id : sent.objects.retired()) {
        retired.put_varint(id);
    }
    for (const std::uint32_t number : sent.arrays.retired()) {
        retired.put_varint(number - 1);
    }
    binary_writer ids;
    for (const numbered_object& each : updates) {
        ids.put_varint(each.id);
    }
    write_section(out, section::retired, retired);
    write_section(out, section::updates, ids);
}

} // namespace detail

/// Has the saver build each message, gives it to the sink, and remembers what the reader has.
class writer::state {
public:
    state(const catalog& types, byte_sink& to, save_options options)
        : types_(types), options_(std::move(options)),
          saver_(*types_, options_, detail::saver::scope::stream), sink_(keel_watch_sink(to)) {}

    /// Runs the code of the module that constructed the writer, whichever module calls. So nothing
    /// in the state comes to point into a plugin that only sends a message.
    result<void> write(const detail::root_source& root) { return (this->*write_)(root); }

    /// The sink, if the writer has taken it over.
    detail::box<byte_sink> owned_sink;
    /// The objects that `resend` has named since the last message.
    detail::vector<detail::weak_ptr> to_resend;
    /// Whether `resend_changes` has been called since the last message.
    bool wants_changes = false;

private:
    inline result<void> write_here(const detail::root_source& root);

    /// Fills `updates_` and `held_`. `root` may be empty.
    KEEL_NOINLINE inline void list_updates(detail::part root);

    /// Starts a message of a stream that keeps a baseline, or is to keep one from here on.
    KEEL_NOINLINE inline void begin_changes(const detail::root_source& root);

    inline result<void> send(const byte_buffer& message);

    /// The error of every write after one whose sink has failed or thrown.
    KEEL_COLD inline result<void> earlier_failure() const;

    /// Finds sent objects and arrays that have been destroyed.
    KEEL_NOINLINE inline void sweep();

    /// The message carried the first `resent` of `to_resend`. Any others were added during the
    /// write, and wait for the next one.
    inline void end_message(bool is_sent, std::size_t resent) noexcept;
    KEEL_NOINLINE inline void end_changes(bool is_sent) noexcept;

    decltype(&state::write_here) write_ = &state::write_here;
    detail::shared_catalog types_;
    save_options options_;
    detail::saver saver_;
    detail::receiver_watch<byte_sink> sink_;
    detail::history sent_;
    /// The objects that were sent before and go with this message again, in the order of their ids.
    /// `held_` keeps them alive meanwhile.
    detail::vector<detail::numbered_object> updates_;
    detail::vector<detail::object_ptr> held_;
    /// Null until the stream keeps a baseline.
    detail::box<detail::change_sender> changes_;
    detail::stream_position position_;
    std::size_t last_size_ = 0;
    /// The sink's error, once it has failed.
    result<void> sink_status_;
    /// True while the sink runs, and for good if it fails or throws: it may have taken part of a
    /// message.
    bool is_sending_ = false;
    bool is_writing_ = false;
    /// Whether the message that is being written answers a `resend_changes`.
    bool sends_changes_ = false;
    /// Whether `begin_changes` is needed even without one.
    bool tracks_changes_ = options_.track_changes;
};

result<void> writer::state::write_here(const detail::root_source& root) {
    detail::expects(!is_writing_, "keel: a writer was asked to write from inside its own "
                                  "write; queue the message until that returns");
    if (is_sending_) [[unlikely]] {
        return earlier_failure();
    }
    saver_.forget_unloaded_types();
    if (!sent_.is_unused()) {
        sweep();
    }
    struct guard {
        state& self;
        std::size_t resent;
        bool is_sent = false;
        ~guard() { self.end_message(is_sent, resent); }
    } ending{*this, to_resend.size()};
    is_writing_ = true;
    if (wants_changes || tracks_changes_) [[unlikely]] {
        begin_changes(root);
    } else if (!to_resend.empty() ||
               (!sent_.is_unused() && detail::consists_of_objects(*root.type))) {
        list_updates({root.type, root.address});
    }
    detail::encoder& out = saver_.begin(position_);
    out.continue_stream(sent_);
    const result<std::size_t> tables_start = saver_.write(out, root, detail::slice_of(updates_));
    if (!tables_start) {
        return tables_start.error();
    }
    if (!updates_.empty() || !sent_.objects.retired().empty() || !sent_.arrays.retired().empty()) {
        detail::write_stream_sections(out, sent_, updates_);
    }
    const std::size_t body_end = changes_ ? changes_->finish(out, *tables_start) : *tables_start;
    saver_.end_stream_tables(out);
    const result<detail::stream_position> next = saver_.seal(out, body_end, position_);
    if (!next) {
        return next.error();
    }
    is_sending_ = true;
    const result<void> status = send(out.buffer());
    if (!status) {
        return sink_status_ = status;
    }
    is_sending_ = false;
    ending.is_sent = true;
    position_ = *next;
    last_size_ = out.buffer().size();
    return {};
}

result<void> writer::state::earlier_failure() const {
    if (!sink_status_) {
        return sink_status_;
    }
    return detail::make_error(errc::io_failed, {"an earlier write was ended by an exception"});
}

void writer::state::sweep() {
    if (sent_.sweep_values != nullptr) {
        sent_.sweep_values(sent_);
    }
    sent_.arrays.sweep(last_size_);
    sent_.objects.sweep(last_size_);
}

void writer::state::begin_changes(const detail::root_source& root) {
    sends_changes_ = detail::exchange(wants_changes, false);
    tracks_changes_ = true;
    if (!changes_) {
        changes_ = detail::make_box<detail::change_sender>(sent_);
        saver_.extend(*changes_);
    }
    if (sends_changes_) {
        sent_.arrays.sweep_all();
        sent_.objects.sweep_all();
    }
    // With the changes of all objects, those that are the message arrive as they are anyway.
    list_updates(sends_changes_ ? detail::part{} : detail::part{root.type, root.address});
    changes_->begin(sends_changes_, updates_);
}

void writer::state::list_updates(detail::part root) {
    detail::vector<detail::side_block*> wanted;
    for (const detail::weak_ptr& each : to_resend) {
        wanted.push_back(each.get());
    }
    detail::list_root_objects(root, wanted);
    for (detail::side_block* const each : wanted) {
        const detail::object_id id = sent_.objects.find(each);
        auto object = detail::object_ptr::adopt(id == 0 ? nullptr : each->lock());
        if (object.get() != nullptr) {
            updates_.push_back({id, held_.push_back(std::move(object)).get()});
        }
    }
    detail::sort_by_id(updates_);
}

result<void> writer::state::send(const byte_buffer& message) {
    byte_sink* const sink = sink_.lock();
    if (sink == nullptr) {
        return detail::make_error(
            errc::io_failed,
            {"the writer's sink has been destroyed; keep it for as long as the writer"});
    }
    return sink->write(detail::span_of(message));
}

void writer::state::end_message(bool is_sent, std::size_t resent) noexcept {
    // An object that is released here may be destroyed, and must still find the write under way.
    saver_.release_message();
    if (!held_.empty()) {
        updates_.clear();
        held_.clear();
    }
    if (tracks_changes_) [[unlikely]] {
        end_changes(is_sent);
    }
    is_writing_ = false;
    if (is_sent) {
        saver_.commit();
        if (!sent_.is_unused()) {
            sent_.objects.commit();
            sent_.arrays.commit();
        }
        if (resent != 0) {
            detail::erase_at(to_resend, 0, resent);
        }
    } else {
        saver_.roll_back();
        sent_.objects.roll_back();
        sent_.arrays.roll_back();
    }
}

void writer::state::end_changes(bool is_sent) noexcept {
    wants_changes = (detail::exchange(sends_changes_, false) && !is_sent) || wants_changes;
    if (changes_) {
        changes_->end(is_sent);
    }
}

writer::writer(const catalog& types, byte_sink& to, save_options options) {
    detail::run_hiding_cold_calls(
        [&] { state_ = decltype(state_){new state{types, to, std::move(options)}}; });
    state_.pin(detail::this_module);
}

writer::writer(const catalog& types, detail::box<byte_sink> owned, save_options options,
               detail::code_module& home)
    : writer(types, *owned, std::move(options)) {
    state_->owned_sink = std::move(owned);
    state_.pin(home);
}

writer::writer(writer&& other) noexcept = default;

// As for a reader, these two are not inlined.
writer& writer::operator=(writer&& other) noexcept {
    state_ = std::move(other.state_);
    return *this;
}

writer::~writer() {} // NOLINT(modernize-use-equals-default)

result<void> writer::write_message(const detail::root_source& root) {
    return state_->write(root);
}

void writer::resend_changes() noexcept {
    state_->wants_changes = true;
}

void writer::resend_object(any_object& object) {
    state_->to_resend.push_back(detail::observe(&object));
}

} // namespace keel::inline KEEL_ABI
