#pragma once

#include <keel/archive/object_table.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/sort.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/sections.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

void object_table::add_definitions() {
    in_.classes.resize(schema_.definitions.size());
    classes.resize(schema_.definitions.size());
    class_counts_.resize(classes.size());
}

bool object_table::read_new(std::size_t body_size) {
    // Each object has a record, which begins with its number. That bounds how many there can be.
    const std::size_t most = body_size / sizeof(object_id);
    if (class_counts_.size() != schema_.definitions.size()) {
        add_definitions();
    }
    if (in_.objects.empty()) {
        reserve_to_fill(in_.objects, in_.remaining() < most ? in_.remaining() : most);
    }
    std::uint64_t total_size = 0;
    for (std::size_t count = 0; in_.remaining() != 0; ++count) {
        std::size_t index = 0;
        if (!in_.get_index(index, classes.size()) ||
            !((classes[index].is_decided && classes[index].status) || use_class(index))) {
            return false;
        }
        if (count == most) {
            return in_.fail_damaged("it lists more objects than it holds");
        }
        if (ids_.next() == in_.objects.size()) {
            in_.objects.emplace_back();
        }
        decoder::entry& made = in_.objects[ids_.take()];
        made.class_index = static_cast<std::uint32_t>(index);
        made.reached = decoder::stage::unowned;
        made.is_new = true;
        ++class_counts_[index];
        const class_codec* const codec = in_.classes[index].codec;
        total_size += codec != nullptr ? codec->size : 0;
    }
    in_.bulk = slabs::suit(total_size) ? &slabs_ : nullptr;
    new_size_ = total_size;
    return true;
}

bool object_table::plans_listed_classes(std::span<const std::byte> tables) {
    binary_reader listed{{tables.subspan(1)}};
    std::size_t size = 0;
    if (tables[0] == static_cast<std::byte>(section::objects) && !listed.get_count(size)) {
        return false;
    }
    listed.look_at({listed.rest().bytes.first(size)});
    std::size_t met = 0;
    for (++comparisons_; listed.remaining() != 0;) {
        std::size_t index = 0;
        if (!listed.get_index(index, classes.size()) || !classes[index].is_decided) {
            return false;
        }
        met += detail::exchange(classes[index].last_met, comparisons_) != comparisons_ ? 1U : 0U;
    }
    return met == planned_count_;
}

bool object_table::end_file() noexcept {
    ids_.clear();
    for (std::size_t index = 0; index < classes.size(); ++index) {
        if (!classes[index].status) {
            return false;
        }
        class_counts_[index] = 0;
        // With another context, a constructor that made no children may make some.
        decoder::saved_class& type = in_.classes[index];
        type.is_watched = type.codec != nullptr && type.codec->unlink != nullptr;
    }
    return true;
}

bool object_table::read_updates() {
    while (in_.remaining() != 0) {
        object_id id = 0;
        if (!get_earlier(id)) {
            return false;
        }
        updates.push_back(id);
        in_.objects[id - 1].reached = decoder::stage::owned;
    }
    return true;
}

bool object_table::get_earlier(object_id& id) {
    std::size_t number = 0;
    const bool got = in_.get_index(number, in_.objects.size() + 1);
    id = static_cast<object_id>(number);
    return got && ((id != 0 && in_.objects[id - 1].reached == decoder::stage::filled) ||
                   in_.fail_damaged("it names an object that no earlier message has"));
}

bool object_table::read_class_again(object_id id) {
    std::uint32_t& present = in_.objects[id - 1].class_index;
    std::size_t index = 0;
    if (!in_.get_index(index, classes.size()) || (index != present && !use_class(index))) {
        return false;
    }
    const auto type_at = [this](std::size_t each) {
        return in_.classes[each].codec != nullptr ? in_.classes[each].codec->type : nullptr;
    };
    if (type_at(index) != type_at(present)) {
        return classes[index].status
                   ? in_.fail(errc::wrong_type, "an earlier object has come again as another class")
                   : in_.fail(classes[index].status.error());
    }
    --class_counts_[present];
    ++class_counts_[index];
    present = static_cast<std::uint32_t>(index);
    return true;
}

void object_table::keep_still_owned(const vector<ownership::node>& leaving) {
    vector<ownership::node> waiting;
    bool is_any_held = false;
    for (const ownership::node each : leaving) {
        if (in_.owners.is_waiting(each)) {
            waiting.push_back(each);
            is_any_held = is_any_held || may_be_held(each);
        }
    }
    if (is_any_held) {
        detail::sort(waiting,
                     [](ownership::node left, ownership::node right) { return left < right; });
        for (const ownership::node each : in_.owners.still_owned(waiting)) {
            in_.owners.trace(each, reached_);
        }
        run_hooks();
        reached_.clear();
    }
}

void object_table::retire(object_id id) {
    ids_.release(id - 1);
    release(id - 1, in_.owners.is_waiting(ownership::object(id)));
}

void object_table::begin_updates() {
    for (const object_id id : updates) {
        if (!in_.owners.is_waiting(ownership::object(id))) {
            reached_updates_.push_back(id);
        }
    }
}

result<void> object_table::find_reached(report_builder& report) {
    in_.owners.trace(ownership::root, reached_);
    for (const object_id id : reached_updates_) {
        in_.owners.trace(ownership::object(id), reached_);
    }
    for (const ownership::node each : reached_) {
        if (const decoder::entry* const entry = object_at(each)) {
            const class_plan& type = classes[entry->class_index];
            if (!type.status) {
                return type.status;
            }
            if (type.action == plan::fate::skipped || type.action == plan::fate::kept) {
                report.count(&type, load_report::kind::object_class,
                             type.action == plan::fate::kept,
                             {schema_.definitions[entry->class_index]->name});
            }
        }
    }
    return {};
}

void object_table::run_hooks() {
    for (const ownership::node each : reached_) {
        const decoder::entry* const entry = object_at(each);
        if (entry != nullptr && entry->target.get() != nullptr &&
            in_.classes[entry->class_index].codec->has_hook) {
            entry->target.get()->on_loaded();
        }
    }
}

void object_table::release_unreached() {
    for (std::size_t index = 0; in_.owners.is_on && index < in_.objects.size(); ++index) {
        if (in_.owners.is_waiting(ownership::object(index + 1))) {
            release(index, true);
        }
    }
}

void object_table::roll_back() {
    for (const ownership::node each : reached_) {
        in_.owners.set_waiting(each, true);
    }
    for (const object_id id : reached_updates_) {
        in_.owners.set_waiting(ownership::object(id), false);
    }
    for (const object_id id : updates) {
        in_.objects[id - 1].reached = decoder::stage::filled;
    }
    // All are emptied before any is freed, so that no destructor runs inside another.
    for (std::size_t index = 0; index < new_count(); ++index) {
        unlink(new_at(index));
    }
    for (std::size_t index = 0; index < new_count(); ++index) {
        release(ids_.taken_at(index), false);
    }
    // The catalog may have the class by the next attempt.
    for (const std::size_t index : decided_) {
        classes[index].is_decided = classes[index].status.has_value();
    }
    ids_.roll_back();
    clear_message();
}

void object_table::pin_classes(module_links& pins) const {
    for (std::size_t index = 0; index < class_counts_.size(); ++index) {
        const class_codec* const codec = in_.classes[index].codec;
        if (class_counts_[index] != 0 && codec != nullptr && codec->form().home != &this_module) {
            pins.pin(*codec->form().home);
        }
    }
}

void object_table::forget_unused_classes() {
    for (std::size_t index = 0; index < class_counts_.size(); ++index) {
        if (class_counts_[index] == 0) {
            classes[index] = {};
            in_.classes[index] = {};
        }
        in_.classes[index].ref_target = in_.classes[index].weak_target = nullptr;
    }
}

bool object_table::use_class(std::size_t index) {
    class_plan& type = classes[index];
    if (!type.is_decided) {
        if (!matcher_.decide(in_, *schema_.definitions[index], type)) {
            return false;
        }
        decided_.push_back(index);
        ++planned_count_;
        drops_classes_ = drops_classes_ || type.action == plan::fate::skipped ||
                         type.action == plan::fate::retired;
        const class_codec* const codec = in_.classes[index].codec;
        in_.owners.is_on = in_.owners.is_on || type.action != plan::fate::loaded || codec->has_hook;
    }
    if (!type.status && first_refusal_) [[unlikely]] {
        first_refusal_ = type.status;
    }
    return true;
}

const decoder::entry* object_table::object_at(ownership::node which) const noexcept {
    const std::size_t id = which / 2;
    return which == ownership::object(id) && id != 0 ? &in_.objects[id - 1] : nullptr;
}

bool object_table::may_be_held(ownership::node which) const noexcept {
    const decoder::entry* const entry = object_at(which);
    return entry == nullptr ||
           (entry->target.get() != nullptr && keel_state(*entry->target.get()).count.owners() > 1);
}

void object_table::unlink(const decoder::entry& entry) {
    if (entry.reached == decoder::stage::filled && entry.target.get() != nullptr) {
        discard_kept_of(*entry.target.get());
        if (const auto empty = in_.classes[entry.class_index].codec->unlink) {
            empty(*entry.target.get());
        }
    }
}

void object_table::release(std::size_t index, bool must_unlink) {
    if (must_unlink) {
        unlink(in_.objects[index]);
    }
    in_.owners.set_waiting(ownership::object(index + 1), false);
    if (in_.objects[index].reached != decoder::stage::vacant &&
        in_.objects[index].class_index < class_counts_.size()) {
        --class_counts_[in_.objects[index].class_index];
    }
    in_.objects[index] = {{}, 0, decoder::stage::vacant};
}

} // namespace keel::inline KEEL_ABI::detail
