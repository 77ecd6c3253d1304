#pragma once

#include <keel/patch/container_writer.hpp>

#include <keel/patch/element_index.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/transfer.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

error place_is_gone() {
    return make_error(errc::bad_path,
                      {"a setter, a codec or a destructor has removed this meanwhile"});
}

result<void> insert_held(const part& container, std::size_t index, const held& key,
                         const held& element, const part& model) {
    const auto write_entry = [&](encoder& out) -> result<void> {
        for (const part each : {key.view(), element.view()}) {
            if (each.type != nullptr) {
                each.type->actions->write(out, each.address);
            }
        }
        return {};
    };
    const result<const void*> added = insert_entry(container, index, write_entry, model);
    return added ? result<void>{} : added.error();
}

/// Whether the entries have ascending indices below `count`.
inline bool lie_within(std::size_t count, const vector<place_edit::entry>& entries) noexcept {
    for (std::size_t left = entries.size(); left != 0; --left) {
        if (entries[left - 1].index >= count) {
            return false;
        }
        count = entries[left - 1].index;
    }
    return true;
}

bool container_writer::has_many() const noexcept {
    return !has_keys(*container_.type) && edit_.erased.size() + edit_.inserted.size() > few_edits;
}

result<void> container_writer::write() {
    const shape& type = *container_.type;
    if (type.actions->edit == nullptr && has_keys(type)) {
        return make_error(errc::wrong_type, {"its entries cannot be moved, so none can be added "
                                             "or removed in place"});
    }
    if (type.actions->edit == nullptr ||
        (has_many() && !type.actions->is_lossy && type.parts[0]().actions->is_simple)) {
        return rebuild();
    }
    result<void> status;
    if (has_many()) {
        status = erase_together(edit_.erased);
        edit_.erased_count = status ? edit_.erased.size() : 0;
        return status ? insert_together(edit_.inserted) : status;
    }
    while (status && edit_.erased_count < edit_.erased.size()) {
        status = erase(edit_.erased[edit_.erased.size() - 1 - edit_.erased_count]);
        edit_.erased_count += status ? 1U : 0U;
    }
    while (status && edit_.inserted_count < edit_.inserted.size()) {
        const place_edit::entry& next = edit_.inserted[edit_.inserted_count];
        status = insert(next, next.index);
        edit_.inserted_count += status ? 1U : 0U;
    }
    return status;
}

result<void> container_writer::undo() {
    result<void> status;
    if (edit_.are_inserted_at_end) {
        erase_at_end(edit_.inserted_count);
    } else if (has_many() && edit_.inserted_count != 0) {
        status = erase_together(edit_.inserted);
    } else {
        for (std::size_t left = edit_.inserted_count; status && left != 0; --left) {
            status = erase(edit_.inserted[left - 1]);
        }
    }
    for (std::size_t index = edit_.erased.size() - edit_.erased_count;
         status && index < edit_.erased.size(); ++index) {
        place_edit::entry& each = edit_.erased[index];
        if (each.old_value.size != 0) {
            status = log_->read(each.old_value, container_.type->parts.back()(), each.value);
        }
        status = status && !has_many() ? insert(each, each.index) : status;
    }
    return status && has_many() && edit_.erased_count != 0 ? insert_together(edit_.erased) : status;
}

void container_writer::remember(place_edit::entry& entry, const part& found) {
    if (log_ != nullptr) {
        entry.old_value = log_->add(found);
        entry.old_transients =
            entry.value.type() == nullptr ? edit_log::keep_transients(found) : held{};
    }
}

result<void> container_writer::erase(place_edit::entry& entry) {
    const bool is_keyed = has_keys(*container_.type);
    const part found =
        is_keyed ? find_entry(container_, entry.key.view()) : element_at(container_, entry.index);
    if (found.type == nullptr) {
        return place_is_gone();
    }
    if (!is_keyed || container_.type->code == type_code::map) {
        remember(entry, found);
    }
    if (is_keyed) {
        erase_key(container_, entry.key.view().address);
    } else {
        erase_entry(container_, entry.index);
    }
    return {};
}

result<void> container_writer::insert(const place_edit::entry& entry, std::size_t index) {
    if (!has_keys(*container_.type) && index != 0 && index > element_count(container_)) {
        return place_is_gone();
    }
    return insert_held(container_, index, entry.key, entry.value, entry.old_transients.view());
}

vector<std::size_t> container_writer::gathered(std::size_t count, const entries& chosen) const {
    const bool is_back = container_.type->actions->is_indexed;
    const std::size_t first_other = is_back ? 0 : chosen.size();
    vector<std::size_t> order(count);
    std::size_t met = 0;
    for (std::size_t index = 0; index < count; ++index) {
        if (met < chosen.size() && chosen[met].index == index) {
            order[is_back ? count - chosen.size() + met : chosen.size() - 1 - met] = index;
            ++met;
        } else {
            order[first_other + index - met] = index;
        }
    }
    return order;
}

void container_writer::erase_at_end(std::size_t count) {
    for (; count != 0; --count) {
        if (!container_.type->actions->is_indexed) {
            erase_entry(container_, 0);
        } else if (const std::size_t size = element_count(container_); size != 0) {
            erase_entry(container_, size - 1);
        }
    }
}

result<void> container_writer::erase_together(entries& erased) {
    if (erased.empty()) {
        return {};
    }
    const std::size_t count = element_count(container_);
    const element_index elements{container_, erased.size()};
    for (place_edit::entry& each : erased) {
        if (const part found = elements[each.index]; found.type != nullptr) {
            remember(each, found);
        }
    }
    if (element_count(container_) != count || !lie_within(count, erased)) {
        return place_is_gone();
    }
    const vector<std::size_t> order = gathered(count, erased);
    vector<std::size_t> places(count);
    for (std::size_t place = 0; place < count; ++place) {
        places[order[place]] = place;
    }
    reorder_entries(container_, std::move(places));
    erase_at_end(erased.size());
    return {};
}

result<void> container_writer::insert_together(const entries& inserted) {
    if (inserted.empty()) {
        return {};
    }
    const std::size_t kept = element_count(container_);
    const std::size_t count = kept + inserted.size();
    if (!lie_within(count, inserted)) {
        return place_is_gone();
    }
    const bool is_back = container_.type->actions->is_indexed;
    edit_.are_inserted_at_end = true;
    edit_.inserted_count = 0;
    for (const place_edit::entry& each : inserted) {
        if (result<void> added = insert(each, is_back ? kept + edit_.inserted_count : 0); !added) {
            return added;
        }
        ++edit_.inserted_count;
    }
    if (element_count(container_) != count) {
        edit_.inserted_count = 0; // which elements are the new ones is no longer known
        return place_is_gone();
    }
    reorder_entries(container_, gathered(count, inserted));
    edit_.are_inserted_at_end = false;
    return {};
}

result<void> container_writer::rebuild() {
    inspector look;
    const vector<part> elements = look.children(container_);
    const std::size_t kept = elements.size() - edit_.erased.size();
    if (!lie_within(elements.size(), edit_.erased) ||
        !lie_within(kept + edit_.inserted.size(), edit_.inserted)) {
        return place_is_gone();
    }
    transfer carrier;
    carrier.out.put_varint(kept + edit_.inserted.size());
    const place_edit::entry* erased = edit_.erased.begin();
    const place_edit::entry* inserted = edit_.inserted.begin();
    for (std::size_t index = 0, next = 0; index < kept + edit_.inserted.size(); ++index) {
        for (; erased != edit_.erased.end() && erased->index == next; ++erased) {
            ++next;
        }
        const bool is_new = inserted != edit_.inserted.end() && inserted->index == index;
        const part each = is_new ? (inserted++)->value.view() : elements[next++];
        each.type->actions->write(carrier.out, each.address);
    }
    edit_.old_value = log_ != nullptr ? log_->add(container_) : logged_value{};
    return carrier.deliver([&](decoder& in) {
        return container_.type->actions->read(in, const_cast<void*>(container_.address), nullptr);
    });
}

} // namespace keel::inline KEEL_ABI::detail
