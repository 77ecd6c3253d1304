#pragma once

#include <keel/stream/change_scanner.hpp>

#include <keel/archive/wire_saver.hpp>
#include <keel/core/exchange.hpp>
#include <keel/patch/byte_text.hpp>

namespace keel::inline KEEL_ABI::detail {

change_scanner::change_scanner(const encoder& out, history& sent, const baseline& last,
                               record_writer& records) noexcept
    : encoder(out.depth), sent_(sent), last_(last), records_(records) {
    describer = out.describer;
    added = out.added;
    continue_stream(sent);
}

void change_scanner::begin(const baseline::record* before) noexcept {
    release_handles();
    buffer().shorten(0);
    failure.reset();
    depth.reset();
    before_ = before;
    found_ = finding::same;
}

change_scanner::finding change_scanner::compare(numbered_object next,
                                                const baseline::record& before,
                                                std::string_view wires) {
    begin(&before);
    const std::size_t sender_count = records_.senders().size();
    records_.write_record(*this, next);
    const bool may_have_wires = records_.senders().size() != sender_count;
    records_.senders().shorten(sender_count);
    // An object that cannot be saved counts as changed, so that the message meets the same error.
    if (failure || chars_of(*this).substr(sizeof(object_id)) != before.bytes) {
        return finding::changed;
    }
    if (!may_have_wires && wires.empty()) [[likely]] {
        return found_;
    }
    const finding in_fields = found_;
    std::string now;
    const finding in_wires = compare_wires(next, &before, wires, now);
    return in_fields < in_wires ? in_wires : in_fields;
}

change_scanner::finding change_scanner::compare_wires(numbered_object sender,
                                                      const baseline::record* before,
                                                      std::string_view wires, std::string& now) {
    begin(before);
    const auto meet_target = [this](const side_block* target) {
        if (target != nullptr && !target->expired()) {
            meet(sent_.objects.find(target), finding::unsure);
        }
    };
    vector<const wire_state*> working;
    for_each_wire_in_order(
        *sender.source, working,
        [&](const wire_state& each) { meet_target(existing_side_block(*each.target)); },
        [&](const kept_wire& each, std::size_t) { meet_target(each.target.get()); });
    schema_writer types;
    binary_writer heads;
    vector<numbered_object> senders{sender};
    const auto stage = detail::exchange(added->writing, added_alternatives::stage::constants);
    wire_saver{*this, types, heads}.write_all(senders);
    added->writing = stage;
    now = chars_of(heads);
    now += chars_of(*this);
    return failure || now != wires ? finding::changed : found_;
}

const side_block* change_scanner::guess(object_id& id) noexcept {
    // The buffer starts with the object's number, which the baseline does not have.
    const std::size_t end = buffer().size();
    if (before_ == nullptr || end < sizeof(object_id) || end > before_->bytes.size()) {
        return nullptr;
    }
    id = load_number<object_id>(bytes_of(before_->bytes) + (end - sizeof(object_id)));
    const side_block* const block = sent_.objects.at(id);
    return block != nullptr && !block->expired() ? block : nullptr;
}

void change_scanner::meet(object_id id, finding if_unsent) noexcept {
    if (id == 0) {
        found_ = found_ < if_unsent ? if_unsent : found_;
    } else if (before_ != nullptr && last_.is_object_retired(id, *before_)) {
        found_ = finding::changed;
    }
}

void change_scanner::put_ref(any_object* target) {
    object_id id = 0;
    if (target != nullptr) {
        if (const side_block* const likely = guess(id);
            likely == nullptr || likely->target() != target) {
            id = mapped_id(*target);
        }
        meet(id, finding::changed);
    }
    put(id);
}

void change_scanner::put_weak(const weak_ptr& handle) {
    object_id id = 0;
    if (handle.get() != nullptr && !handle.get()->expired()) {
        if (guess(id) != handle.get()) {
            id = sent_.objects.find(handle.get());
        }
        meet(id, finding::unsure);
    }
    put(id);
}

bool change_scanner::begin_array(const known_array& known, bool) {
    const std::uint32_t number = number_of(known.array);
    if (number == 0 || (before_ != nullptr && last_.is_array_retired(number, *before_))) {
        found_ = finding::changed;
    }
    put_varint(new_array_mark + number);
    return false;
}

} // namespace keel::inline KEEL_ABI::detail
