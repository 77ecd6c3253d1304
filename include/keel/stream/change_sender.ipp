#pragma once

#include <keel/stream/change_sender.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/pages.hpp>
#include <keel/format/sections.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/stream/record_delta.hpp>

#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void change_sender::begin(bool sends_changes, const vector<numbered_object>& resent) {
    sends_changes_ = sends_changes;
    resent_ = &resent;
    for (const object_id id : sent_.objects.retired()) {
        last_.retire_object(id);
        if (id <= wires_.size()) {
            std::string{}.swap(wires_[id - 1]);
        }
    }
    for (const std::uint32_t number : sent_.arrays.retired()) {
        last_.retire_array(number);
    }
}

void change_sender::write_first_records(encoder& out, record_writer& records) {
    using finding = change_scanner::finding;
    records.written = nullptr;
    // The objects that the root has just added are new, and `resent_` go whole.
    vector<bool> goes_whole(sends_changes_ ? sent_.objects.highest() + 1 : 0);
    for (std::size_t place = 0; sends_changes_ && place < out.objects().size(); ++place) {
        goes_whole[out.id_at(place)] = true;
    }
    for (std::size_t index = 0; sends_changes_ && index < resent_->size(); ++index) {
        goes_whole[(*resent_)[index].id] = true;
    }
    change_scanner scanner{out, sent_, last_, records};
    for (object_id id = 1; id < goes_whole.size() && out.keep_going(); ++id) {
        constexpr object_id ahead = 8;
        prefetch_line(sent_.objects.at(id + (2 * ahead)));
        if (const side_block* const later = sent_.objects.at(id + ahead)) {
            prefetch(later->target());
        }
        side_block* const block = sent_.objects.at(id);
        auto target =
            object_ptr::adopt(block == nullptr || goes_whole[id] ? nullptr : block->lock());
        if (target.get() == nullptr) {
            continue;
        }
        const baseline::record* const before = last_.find(id);
        const finding found = before == nullptr
                                  ? finding::changed
                                  : scanner.compare({id, target.get()}, *before, wires_of(id));
        if (found != finding::same) {
            changed_.push_back({id, std::move(target), found == finding::changed});
        }
    }
    records.written = &written_;
    for (std::size_t index = 0; index < changed_.size() && out.keep_going(); ++index) {
        records.write_record(out, {changed_[index].id, changed_[index].target.get()});
    }
}

void change_sender::end_records(encoder& out, record_writer& records) {
    records.written = nullptr;
    if (out.failure) {
        return;
    }
    // The baseline has no wires for an object that is carried, unless they are noted below.
    for (const written_record& each : written_) {
        if (!wires_of(each.id).empty()) {
            new_wires_.push_back({each.id, {}});
        }
    }
    change_scanner scanner{out, sent_, last_, records};
    for (changed_object& each : changed_) {
        const numbered_object next{each.id, each.target.get()};
        each.definition = records.define_class_of(*next.source);
        each.has_new_wires = last_.find(each.id) == nullptr || !wires_of(each.id).empty();
        // Every object of the message has its number by now.
        each.is_changed =
            each.is_changed || scanner.compare(next, *last_.find(each.id), wires_of(each.id)) ==
                                   change_scanner::finding::changed;
    }
    erase_if(records.senders(), [&](const numbered_object& sender) {
        const bool are_new = note_wires(scanner, sender);
        const changed_object* const found =
            find_by_number(changed_, &changed_object::id, sender.id);
        if (found == nullptr || last_.find(sender.id) == nullptr) {
            return false;
        }
        changed_[static_cast<std::size_t>(found - changed_.data())].has_new_wires = are_new;
        return !are_new;
    });
}

bool change_sender::note_wires(change_scanner& scanner, numbered_object sender) {
    wires_.resize(sender.id < wires_.size() ? wires_.size() : sender.id);
    std::string& now = new_wires_.push_back({sender.id, {}}).bytes;
    return scanner.compare_wires(sender, last_.find(sender.id), wires_of(sender.id), now) ==
           change_scanner::finding::changed;
}

void change_sender::write_entry(binary_writer& entries, const changed_object& changed,
                                object_id distance, std::string_view record) const {
    const baseline::record* const before = last_.find(changed.id);
    const bool is_whole = before == nullptr || before->definition != changed.definition;
    entries.put_varint((std::uint64_t{distance} << change_flag_bits) |
                       (is_whole ? change_is_whole : 0) |
                       (changed.has_new_wires ? change_has_wires : 0));
    if (is_whole) {
        entries.put_varint(changed.definition);
        entries.put_string(record);
    } else {
        write_delta(entries, before->bytes, record);
    }
}

std::size_t change_sender::finish(encoder& out, std::size_t tables_start) {
    std::byte* const bytes = out.buffer().data();
    const auto chars_at = [bytes](message_layout::range part) {
        return chars_between(bytes + part.begin, bytes + part.end);
    };
    for (std::size_t index = 0; index < arrays_.arrays.size(); ++index) {
        last_.add_array(chars_at(arrays_.arrays[index].elements), sent_.arrays.added_at(index));
    }
    binary_writer entries;
    entries.put_varint(changes_version);
    object_id last_id = 0;
    for (std::size_t index = 0; index < written_.size(); ++index) {
        const object_id id = written_[index].id;
        const std::string_view record = chars_at(written_[index].fields);
        const baseline::record* const before = last_.find(id);
        // The reader counts its own baseline against its limit.
        out.memory += baseline::record_memory + record.size() +
                      (before != nullptr ? before->bytes.size() : 0);
        if (index >= changed_.size() + resent_->size()) {
            last_.add_record(id, record, written_[index].definition);
        } else if (index >= changed_.size()) {
            last_.add_record(id, record,
                             before != nullptr ? before->definition : baseline::unknown_class);
        } else if (const changed_object& each = changed_[index];
                   each.is_changed || each.has_new_wires || record != before->bytes) {
            write_entry(entries, each, id - detail::exchange(last_id, id), record);
            last_.add_record(id, record, each.definition);
        }
    }
    if (!changed_.empty()) {
        const std::size_t begin = written_[0].fields.begin - sizeof(object_id);
        const std::size_t end = written_[changed_.size() - 1].fields.end;
        std::memmove(bytes + begin, bytes + end, out.buffer().size() - end);
        out.buffer().shorten(out.buffer().size() - (end - begin));
        tables_start -= end - begin;
    }
    if (last_id != 0 || !has_begun_) {
        write_section(out, section::changes, entries);
    }
    return tables_start;
}

void change_sender::end(bool is_sent) noexcept {
    if (is_sent) {
        has_begun_ = true;
        last_.commit();
        for (new_wires& each : new_wires_) {
            wires_[each.id - 1].swap(each.bytes);
        }
    }
    last_.roll_back();
    changed_ = {};
    written_ = {};
    new_wires_ = {};
    arrays_.arrays = {};
    arrays_.clear();
}

} // namespace keel::inline KEEL_ABI::detail
