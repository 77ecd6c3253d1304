#pragma once

#include <keel/stream/change_receiver.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/muted_wires.hpp>
#include <keel/stream/record_delta.hpp>
#include <keel/wire/outgoing.hpp>

namespace keel::inline KEEL_ABI::detail {

class change_receiver::present_encoder final : public encoder {
public:
    explicit present_encoder(const decoder& in) noexcept : encoder(in.depth), in_(in) {
        added = &alternatives_;
    }

    /// The value's bytes, until the next call. They are empty if they do not suit the saved type.
    std::string_view write(function_ref<void(encoder&)> write_value, const saved_type& saved) {
        restart(in_.depth);
        write_value(*this);
        std::string_view rest = chars_of(*this);
        return !failure && value_walker{}.pass(saved, rest) && rest.empty() ? chars_of(*this)
                                                                            : std::string_view{};
    }

    void put_ref(any_object* target) override {
        put(target != nullptr ? number_at(target) : object_id{0});
    }

    void put_weak(const weak_ptr& handle) override {
        const side_block* const block = handle.get();
        put(block != nullptr && !block->expired() ? number_at(block->target()) : object_id{0});
    }

    bool begin_array(const known_array& known, bool) override {
        put_varint(std::uint64_t{new_array_mark} + number_at(known.array.get()));
        return false;
    }

private:
    /// What is not the stream's gets a number that no record has.
    std::uint32_t number_at(const void* address) {
        if (!detail::exchange(is_indexed_, true)) {
            const auto add = [this](const void* each, std::size_t index) {
                if (each != nullptr) {
                    numbers_[each] = static_cast<std::uint32_t>(index + 1);
                }
            };
            for (std::size_t index = 0; index < in_.objects.size(); ++index) {
                add(in_.objects[index].is_new ? nullptr : in_.objects[index].target.get(), index);
            }
            for (std::size_t index = 0; index < in_.arrays.size(); ++index) {
                add(in_.arrays[index].array.get(), index);
            }
        }
        const std::uint32_t number = numbers_.find(address);
        return number != 0 ? number : ~std::uint32_t{0};
    }

    const decoder& in_;
    added_alternatives alternatives_;
    address_map numbers_;
    bool is_indexed_ = false;
};

bool change_receiver::read_tables(const section_table& sections) {
    decoder& in = with_.in;
    has_begun_ = has_begun_ || !sections[section::changes].bytes.empty();
    if (has_begun_) [[unlikely]] {
        needs_end_ = true;
        last_.roll_back();
    }
    if (has_begun_ || cycles_.has_suspects()) [[unlikely]] {
        note_retired(sections[section::retired]);
    }
    if (!with_.objects.updates.empty() && !prepare_updates(sections[section::classes])) {
        return false;
    }
    if (!has_begun_) [[likely]] {
        return true;
    }
    in.look_at(sections[section::changes]);
    walker_ = {};
    changed_.clear();
    class_numbers_.clear();
    class_shapes_.clear();
    records_.clear();
    if (std::uint64_t version = 0; in.remaining() != 0) {
        if (!in.get_varint(version)) {
            return false;
        }
        if (version != changes_version) {
            return in.fail(errc::newer_format, "the message has changes in a form that this keel "
                                               "does not know; update the program");
        }
    }
    while (in.remaining() != 0) {
        if (!read_entry()) {
            return false;
        }
    }
    return true;
}

void change_receiver::note_retired(file_bytes section) {
    // The loader has checked the section.
    message_cursor in{section.bytes.data()};
    for (std::size_t count = section.bytes.empty() ? 0 : in.count(); count != 0; --count) {
        const auto id = static_cast<object_id>(in.count());
        cycles_.retire(id);
        if (has_begun_) {
            last_.retire_object(id);
        }
    }
    needs_end_ = needs_end_ || cycles_.has_survivors();
    while (has_begun_ && in.next != section.bytes.data() + section.bytes.size()) {
        last_.retire_array(in.count() + 1);
    }
}

bool change_receiver::prepare_updates(file_bytes classes) {
    decoder& in = with_.in;
    needs_end_ = true;
    in.look_at(classes);
    for (const object_id id : with_.objects.updates) {
        if (!classes.bytes.empty() && !with_.objects.read_class_again(id)) {
            return false;
        }
        cycles_.suspect(id);
        // The program cannot see an object that only dropped data owns.
        any_object* const target = in.objects[id - 1].target.get();
        if (target != nullptr && !in.owners.is_waiting(ownership::object(id)) &&
            watcher_.watch(with_.types, *target, false)) {
            attachments_.add(*target, attachment_backup::extent::everything);
        }
    }
    return in.remaining() == 0 || in.fail_damaged("a section is longer than its contents");
}

bool change_receiver::read_entry() {
    decoder& in = with_.in;
    std::uint64_t head = 0;
    if (!in.get_varint(head)) {
        return false;
    }
    const std::uint64_t distance = head >> change_flag_bits;
    const std::uint64_t number = (changed_.empty() ? 0 : changed_.back().id) + distance;
    if (distance == 0 || number > in.objects.size() ||
        in.objects[static_cast<std::size_t>(number - 1)].reached != decoder::stage::filled) {
        return in.fail_damaged("it changes an object that no earlier message has");
    }
    changed_object next{static_cast<object_id>(number), (head & change_has_wires) != 0,
                        records_.size()};
    const baseline::record* const before = last_.find(next.id);
    if (std::string_view record; (head & change_is_whole) != 0) {
        if (!with_.objects.read_class_again(next.id) || !in.get_string(record)) {
            return false;
        }
        records_ += record;
    } else if (before == nullptr) {
        return in.fail_damaged("it changes a record that no earlier message has");
    } else if (!in.spend(before->bytes.size()) || !read_delta(in, before->bytes, records_)) {
        return false;
    }
    next.end = records_.size();
    changed_.push_back(next);
    return in.spend(baseline::record_memory);
}

result<void> change_receiver::read_first_records(const frame& message) {
    decoder& in = with_.in;
    const file_bytes rest = in.rest();
    whole_records_ = chars_of(rest.bytes);
    offset_ = message.offset;
    if (changed_.empty()) [[likely]] {
        return {};
    }
    // The records may be far longer than the message, and get the work that their length allows.
    in.budget.effort += budget_for({}, records_.size()).effort - budget_for({}, 0).effort;
    const access_services services{with_.options.context, with_.options.limits};
    // What a setter's signal did at the writer is in the message already.
    const muted_wires muted;
    present_encoder present{in};
    in.begin({input_of(records_).bytes, message.offset});
    for (const changed_object& each : changed_) {
        if (!read_record(each, present)) {
            return in.failure(with_.objects.class_of(each.id).name);
        }
    }
    in.begin({message.body, message.offset}, progress_listener{&with_.options.progress});
    in.look_at(rest);
    return {};
}

bool change_receiver::read_record(const changed_object& changed, present_encoder& present) {
    decoder& in = with_.in;
    const class_plan& type = plan_of(changed.id);
    std::string_view rest = record_of(changed);
    if (!walker_.pass(type.fields, rest)) {
        return fail_walking();
    }
    if (!rest.empty()) {
        return in.fail_damaged("a changed record is longer than its fields");
    }
    const decoder::entry& entry = in.objects[changed.id - 1];
    if (entry.target.get() != nullptr && in.classes[entry.class_index].codec != nullptr) {
        return update(changed, *entry.target.get(), present);
    }
    in.look_at({input_of(record_of(changed)).bytes, offset_});
    for (const saved_type* const field : type.fields) {
        if (!with_.gaps.data.read(*field, nullptr)) {
            return in.blame_field(field->name);
        }
    }
    return true;
}

bool change_receiver::update(const changed_object& changed, any_object& target,
                             present_encoder& present) {
    decoder& in = with_.in;
    const class_plan& type = plan_of(changed.id);
    const vector<const shape*>& shapes = shapes_of(target);
    // Only dropped data owns such an object so far. It is read whole, so that all that it owns is
    // noted. It gets `on_loaded` if it is ever reached, and no `on_changed` before that.
    const bool is_waiting = in.owners.is_waiting(ownership::object(changed.id));
    // A failed attempt may have left the object between its two records.
    const bool is_first_attempt = is_waiting || watcher_.watch(with_.types, target, true);
    cycles_.suspect(changed.id);
    before_ = is_waiting ? nullptr : last_.find(changed.id);
    const vector<const saved_type*>& old_fields =
        before_ != nullptr ? with_.objects.classes[before_->definition].fields : type.fields;
    const std::string_view before = before_ != nullptr ? std::string_view{before_->bytes} : "";
    retired_.clear();
    if (std::string_view rest = before;
        before_ != nullptr &&
        !walker_.pass(old_fields, rest, last_.is_any_retired(*before_) ? this : nullptr)) {
        return fail_walking();
    }
    const auto write_present = [&](const field_shape& field,
                                   const value_updater::saved_pair& saved) {
        return present.write([&](encoder& out) { field.write(out, &target); }, *saved.type);
    };
    const auto write_list = [&](const part& list, const saved_type& saved) {
        return present.write([&](encoder& out) { list.type->actions->write(out, list.address); },
                             saved);
    };
    const value_updater::present_list present_list{write_list};
    const value_updater::present_bytes present_bytes{write_present};
    const bool compares_present = !is_waiting && (before_ == nullptr || !is_first_attempt);
    const value_updater::record_pair records{old_fields,         type.fields, before,
                                             record_of(changed), offset_ + 1, retired_};
    const std::size_t owned = in.owners.mark();
    vector<datum> kept_values;
    with_.gaps.kept = &kept_values;
    in.is_fresh = false;
    if (!value_updater{in, with_.gaps, walker_, records, compares_present ? nullptr : &present_list}
             .update_object(target, slice_of(shapes), in.classes[class_of(changed.id)].how,
                            compares_present ? &present_bytes : nullptr)) {
        return false;
    }
    if (is_waiting) {
        in.owners.close(ownership::object(changed.id), owned);
    } else if (is_first_attempt) {
        using extent = attachment_backup::extent;
        attachments_.add(target, changed.has_new_wires ? extent::fields_and_wires : extent::fields);
    }
    if (type.layout.get() != nullptr || kept_of(target) != nullptr) {
        kept_data& kept = keep_for(target);
        if (kept.layout.get() != type.layout.get()) {
            kept.layout = type.layout;
            kept.untouched.clear();
        }
        kept.values.swap(kept_values);
        kept.wires.shorten(changed.has_new_wires ? 0 : kept.wires.size());
    }
    if (changed.has_new_wires && has_wires(target)) {
        with_.wires.note_rewired(target);
    }
    if (!in.classes[class_of(changed.id)].has_state) [[likely]] {
        exchange_instance(target, nullptr);
        return true;
    }
    const std::string_view record = record_of(changed);
    const char* const state =
        walker_.split(type.fields, record)[type.fields.size() - state_field_count].data();
    in.look_at({input_of(record.substr(static_cast<std::size_t>(state - record.data()))).bytes,
                offset_ + 1});
    with_.objects.instances.push_back(&target);
    return read_state(in, target);
}

const vector<const shape*>& change_receiver::shapes_of(const any_object& target) {
    std::uint32_t& number = class_numbers_[&type_of(target)];
    if (number == 0) {
        const class_info* const info = with_.types.find(type_of(target));
        class_shapes_.push_back(info != nullptr ? lineage_shapes(*info) : vector<const shape*>{});
        number = static_cast<std::uint32_t>(class_shapes_.size());
    }
    return class_shapes_[number - 1];
}

bool change_receiver::end_records() {
    cycles_.note_new_objects(!is_skipping);
    if (!has_begun_) [[likely]] {
        return true;
    }
    decoder& in = with_.in;
    for (std::size_t index = 0; index < in.array_numbers.taken(); ++index) {
        const std::size_t number = in.array_numbers.taken_at(index);
        last_.add_array(chars_of(in.arrays[number].source.bytes), number + 1);
    }
    for (const changed_object& each : changed_) {
        last_.add_record(each.id, record_of(each), class_of(each.id));
    }
    // The loader has just read these records, so their numbers are right.
    std::string_view rest = whole_records_;
    for (std::size_t left = with_.objects.new_count() + with_.objects.updates.size(); left != 0;
         --left) {
        const auto id = load_number<object_id>(bytes_of(rest));
        rest.remove_prefix(sizeof(object_id));
        const std::string_view start = rest;
        if (!walker_.pass(plan_of(id).fields, rest)) {
            return fail_walking();
        }
        if (!in.spend(baseline::record_memory + start.size() - rest.size())) {
            return false;
        }
        last_.add_record(id, start.substr(0, start.size() - rest.size()), class_of(id));
    }
    watcher_.compare();
    return true;
}

void change_receiver::end_message() {
    if (has_begun_) {
        last_.commit();
        changed_ = {};
        std::string{}.swap(records_);
    }
    attachments_.clear();
    watcher_.tell();
    if (cycles_.has_survivors()) {
        cycles_.sweep();
    }
    needs_end_ = has_begun_ || cycles_.has_survivors();
}

void change_receiver::roll_back() {
    if (!watcher_.empty()) {
        const access_services services{with_.options.context, with_.options.limits};
        const muted_wires muted;
        // An exception may be on its way out. A setter that throws here counts as refusing.
        attempt([this] { watcher_.restore(with_.options.context); });
        attempt([this] { attachments_.restore(); });
    }
}

bool change_receiver::fail_walking() {
    return with_.in.fail(walker_.status.error().code(), walker_.status.error().reason());
}

bool change_receiver::meet_handle(const saved_type&, std::string_view number) {
    if (last_.is_object_retired(load_number<object_id>(bytes_of(number)), *before_)) {
        retired_.push_back(order_of(number));
    }
    return true;
}

bool change_receiver::meet_array(const saved_type&, std::string_view mention) {
    const std::size_t number = message_cursor{bytes_of(mention)}.count() - new_array_mark;
    if (last_.is_array_retired(number, *before_)) {
        retired_.push_back(order_of(mention));
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
