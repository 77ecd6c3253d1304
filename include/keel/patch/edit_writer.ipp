#pragma once

#include <keel/patch/edit_writer.hpp>

#include <keel/codec/field_loader.hpp>
#include <keel/core/error.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/exchange.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/simple.hpp>

#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

part element_at(const part& whole, std::size_t index) {
    part found;
    return index < whole.type->actions->list(whole.address, index, {&found, 1}) ? found : part{};
}

std::size_t element_count(const part& whole) {
    part unused;
    return whole.type->actions->list(whole.address, 0, {&unused, 1});
}

KEEL_COLD inline error place_is_gone() {
    return make_error(errc::bad_path,
                      {"a setter, a codec or a destructor has removed this meanwhile"});
}

result<void> edit_writer::write(const part& place, place_edit& edit) {
    const value_walker::level entered{depth_};
    if (!entered.fits()) {
        return depth_.status;
    }
    if (edit.what != place_edit::kind::inside) {
        edit.old_value = log(place);
        const result<void> written = edit.what == place_edit::kind::assign
                                         ? assign(place, edit.value.view())
                                         : give_stand_in(place, edit.value.view());
        return written ? written : path_.locate(written.error());
    }
    if (place.type->code == type_code::record) {
        return write({place.address, {&place.type, 1}}, edit);
    }
    result<void> status = for_each_part(
        place, edit, [&](const part& found, place_edit& inner) { return write(found, inner); });
    return status && edit.erased.size() + edit.inserted.size() != 0 ? edit_entries(place, edit)
                                                                    : status;
}

result<void> edit_writer::write(const field_owner& owner, place_edit& edit) {
    bool has_setters = !edit.converted.empty();
    for (place_edit& inner : edit.parts) {
        const place_path::step at{path_, inner.field->notes.name};
        has_setters = has_setters || inner.is_property();
        if (result<void> written =
                inner.is_property()
                    ? result<void>{}
                    : write({inner.type, inner.field->locate(owner.address)}, inner);
            !written) {
            return written;
        }
    }
    return has_setters ? run_setters(owner, edit) : result<void>{};
}

result<void> edit_writer::run_setters(const field_owner& owner, place_edit& edit) {
    address_map edits;
    for (std::size_t index = 0; index < edit.parts.size(); ++index) {
        edits[edit.parts[index].field] =
            edit.parts[index].is_property() ? static_cast<std::uint32_t>(index + 1) : 0;
    }
    const auto for_each_field = [&](auto visit) {
        for (const shape* const each : owner.shapes) {
            for (const field_shape& field : each->fields) {
                const std::uint32_t number = edits.find(&field);
                visit(field, number != 0 ? &edit.parts[number - 1] : nullptr);
            }
        }
    };
    transfer carrier;
    for_each_field([&](const field_shape&, const place_edit* inner) {
        if (inner != nullptr) {
            inner->type->actions->write(carrier.out, inner->value.view().address);
        }
    });
    if (carrier.out.failure) {
        return path_.locate(*carrier.out.failure);
    }
    decoder in = carrier.reader(conversion_services::current_or(no_services_));
    void* const address = const_cast<void*>(owner.address);
    field_loader fields{in, address};
    // Runs the `converted` functions for one field, or with null those that take the owner.
    const auto convert = [&](const field_shape* field, waiting_value& later) {
        for (const place_edit::old_field& each : edit.converted) {
            if (each.conversion->field == field &&
                !each.conversion->apply(in, address, const_cast<void*>(each.value.view().address),
                                        in.position(), later)) {
                return in.blame_field(each.conversion->name);
            }
        }
        return true;
    };
    std::size_t rank = 0;
    bool is_read = true;
    for_each_field([&](const field_shape& field, const place_edit* inner) {
        waiting_value& later = fields.add(field, rank++);
        if (inner != nullptr && is_read) {
            is_read = field.hold(in, address, nullptr, later) || in.blame_field(field.notes.name);
            later.address =
                const_cast<void*>(inner->value.view().address); // it has the transient members
        }
        is_read = is_read && convert(&field, later);
    });
    waiting_value unused;
    return is_read && fields.finish() && convert(nullptr, unused) ? result<void>{}
                                                                  : path_.locate(in.failure());
}

result<void> edit_writer::assign(const part& place, const part& value) {
    void* const target = const_cast<void*>(place.address);
    if (place.type->actions->is_simple) {
        assign_simple(*place.type, target, value.address);
        return {};
    }
    transfer carrier;
    value.type->actions->write(carrier.out, value.address);
    return carrier.deliver(
        [&](decoder& in) { return place.type->actions->read(in, target, nullptr); });
}

part edit_writer::find_part(const part& whole, const place_edit& inner) {
    const part found = has_keys(*whole.type) && inner.index == 0
                           ? find_entry(whole, inner.key.view())
                           : element_at(whole, inner.index);
    return found.type != nullptr && is_same_type(*found.type, *inner.type) ? found : part{};
}

template <class Visit>
result<void> edit_writer::for_each_part(const part& whole, place_edit& edit, Visit visit) {
    for (place_edit& inner : edit.parts) {
        const auto visit_inner = [&]() -> result<void> {
            const part found = find_part(whole, inner);
            return found.type != nullptr ? visit(found, inner) : path_.locate(place_is_gone());
        };
        result<void> status;
        if (inspector::is_holder(whole.type->code)) {
            status = visit_inner();
        } else if (has_keys(*whole.type)) {
            const place_path::step at{path_, inner.key};
            status = visit_inner();
        } else {
            const place_path::step at{path_, inner.index};
            status = visit_inner();
        }
        if (!status) {
            return status;
        }
    }
    return {};
}

result<void> edit_writer::edit_entries(const part& container, place_edit& edit) {
    constexpr std::size_t many = 16;
    const operations& actions = *container.type->actions;
    const bool are_many = edit.erased.size() + edit.inserted.size() > many;
    result<void> status;
    if (!has_keys(*container.type) &&
        (actions.edit == nullptr ||
         (are_many && !actions.is_lossy && container.type->parts[0]().actions->is_simple))) {
        status = rebuild(container, edit);
        return status ? status : path_.locate(status.error());
    }
    if (actions.edit == nullptr) {
        status = make_error(errc::wrong_type, {"its entries cannot be moved, so none can be added "
                                               "or removed in place"});
    } else if (are_many && actions.is_indexed) {
        status = erase_together(container, edit);
        status = status ? insert_together(container, edit) : status;
    }
    while (status && edit.erased_count < edit.erased.size()) {
        status = erase(container, edit.erased[edit.erased.size() - 1 - edit.erased_count]);
        edit.erased_count += status ? 1U : 0U;
    }
    while (status && edit.inserted_count < edit.inserted.size()) {
        status = insert(container, edit.inserted[edit.inserted_count]);
        edit.inserted_count += status ? 1U : 0U;
    }
    return status ? status : path_.locate(status.error());
}

result<void> edit_writer::erase(const part& container, place_edit::entry& entry) {
    const bool is_keyed = has_keys(*container.type);
    const part found =
        is_keyed ? find_entry(container, entry.key.view()) : element_at(container, entry.index);
    if (found.type == nullptr) {
        return place_is_gone();
    }
    if (!is_keyed || container.type->code == type_code::map) {
        entry.old_value = log(found);
    }
    if (is_keyed) {
        erase_key(container, entry.key.view().address);
    } else {
        erase_entry(container, entry.index);
    }
    return {};
}

result<void> edit_writer::insert(const part& container, const place_edit::entry& entry) {
    if (!has_keys(*container.type) && entry.index > element_count(container)) {
        return place_is_gone();
    }
    const result<const void*> added =
        insert_entry(container, entry.index, [&](encoder& out) -> result<void> {
            for (const part each : {entry.key.view(), entry.value.view()}) {
                if (each.type != nullptr) {
                    each.type->actions->write(out, each.address);
                }
            }
            return {};
        });
    return added ? result<void>{} : added.error();
}

/// The indices below `count`: first those that none of the `entries` has, and then the others.
inline vector<std::size_t> with_entries_last(std::size_t count,
                                             const vector<place_edit::entry>& entries) {
    vector<std::size_t> order(count);
    std::size_t met = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const bool is_entry = met < entries.size() && entries[met].index == index;
        order[is_entry ? count - entries.size() + met++ : index - met] = index;
    }
    return order;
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

result<void> edit_writer::erase_together(const part& list, place_edit& edit) {
    const std::size_t count = element_count(list);
    for (place_edit::entry& each : edit.erased) {
        if (const part found = element_at(list, each.index); found.type != nullptr) {
            each.old_value = log(found);
        }
    }
    if (element_count(list) != count || !lie_within(count, edit.erased)) {
        return place_is_gone();
    }
    const vector<std::size_t> order = with_entries_last(count, edit.erased);
    vector<std::size_t> places(count);
    for (std::size_t place = 0; place < count; ++place) {
        places[order[place]] = place;
    }
    reorder_entries(list, std::move(places));
    edit.erased_count = edit.erased.size();
    while (element_count(list) > count - edit.erased.size()) {
        erase_entry(list, element_count(list) - 1);
    }
    return {};
}

result<void> edit_writer::insert_together(const part& list, place_edit& edit) {
    const std::size_t kept = element_count(list);
    const std::size_t count = kept + edit.inserted.size();
    if (!lie_within(count, edit.inserted)) {
        return place_is_gone();
    }
    const vector<std::size_t> places = with_entries_last(count, edit.inserted);
    // Each entry has the index where it is, so that an undo finds it at any time.
    for (place_edit::entry& each : edit.inserted) {
        each.index = kept + edit.inserted_count;
        if (result<void> added = insert(list, each); !added) {
            return added;
        }
        ++edit.inserted_count;
    }
    if (element_count(list) != count) {
        return place_is_gone();
    }
    reorder_entries(list, places);
    for (place_edit::entry& each : edit.inserted) {
        each.index = places[each.index];
    }
    return {};
}

result<void> edit_writer::rebuild(const part& list, place_edit& edit) {
    inspector look;
    const vector<part> elements = look.children(list);
    const std::size_t kept = elements.size() - edit.erased.size();
    if (!lie_within(elements.size(), edit.erased) ||
        !lie_within(kept + edit.inserted.size(), edit.inserted)) {
        return place_is_gone();
    }
    transfer carrier;
    carrier.out.put_varint(kept + edit.inserted.size());
    const place_edit::entry* erased = edit.erased.begin();
    const place_edit::entry* inserted = edit.inserted.begin();
    for (std::size_t index = 0, next = 0; index < kept + edit.inserted.size(); ++index) {
        for (; erased != edit.erased.end() && erased->index == next; ++erased) {
            ++next;
        }
        const bool is_new = inserted != edit.inserted.end() && inserted->index == index;
        const part each = is_new ? (inserted++)->value.view() : elements[next++];
        each.type->actions->write(carrier.out, each.address);
    }
    edit.old_value = log(list);
    return carrier.deliver([&](decoder& in) {
        return list.type->actions->read(in, const_cast<void*>(list.address), nullptr);
    });
}

logged_value edit_writer::log(function_ref<void(encoder&)> write_value) {
    const std::size_t start = log_.out.buffer().size();
    if (log_reader_) {
        return {};
    }
    write_value(log_.out);
    const bool has_failed = log_.out.failure.has_value();
    log_.out.failure.reset();
    return {start, has_failed ? 0 : log_.out.buffer().size() - start};
}

logged_value edit_writer::log(const part& place) {
    return log([&](encoder& out) { place.type->actions->write(out, place.address); });
}

vector<logged_value> edit_writer::log(const field_owner& owner) {
    vector<logged_value> logged;
    for (const shape* const each : owner.shapes) {
        for (const field_shape& field : each->fields) {
            logged.push_back(log([&](encoder& out) { field.write(out, owner.address); }));
        }
    }
    return logged;
}

result<void> edit_writer::read_logged(logged_value logged, const shape& type, held& made) {
    if (!log_reader_) {
        log_reader_ = make_box<decoder>(log_.reader(conversion_services::current_or(no_services_)));
    }
    log_reader_->begin({{log_.out.buffer().data() + logged.start, logged.size}, logged.start});
    return made.read(type, *log_reader_, nullptr) ? result<void>{} : log_reader_->failure();
}

void edit_writer::undo(const part& place, place_edit& edit) {
    if (edit.old_value.size != 0) {
        put_back(place, edit.old_value);
    } else if (edit.erased_count + edit.inserted_count != 0) {
        undo_entries(place, edit);
    }
    if (edit.what != place_edit::kind::inside) {
        return;
    }
    if (place.type->code == type_code::record) {
        undo({place.address, {&place.type, 1}}, edit);
        return;
    }
    note_failure(
        for_each_part(place, edit, [&](const part& found, place_edit& inner) -> result<void> {
            undo(found, inner);
            return {};
        }));
}

void edit_writer::undo(const field_owner& owner, place_edit& edit) {
    for (place_edit& inner : edit.parts) {
        if (!inner.is_property()) {
            const place_path::step at{path_, inner.field->notes.name};
            undo({inner.type, inner.field->locate(owner.address)}, inner);
        }
    }
}

void edit_writer::undo_entries(const part& container, place_edit& edit) {
    result<void> status;
    for (std::size_t left = edit.inserted_count; status && left != 0; --left) {
        status = erase(container, edit.inserted[left - 1]);
    }
    for (std::size_t index = edit.erased.size() - edit.erased_count;
         status && index < edit.erased.size(); ++index) {
        place_edit::entry& each = edit.erased[index];
        if (each.old_value.size != 0) {
            status = read_logged(each.old_value, container.type->parts.back()(), each.value);
        }
        status = status ? insert(container, each) : status;
    }
    note_failure(status);
}

void edit_writer::put_back(const part& place, logged_value logged) {
    held old;
    result<void> status = logged.size != 0 ? read_logged(logged, *place.type, old) : result<void>{};
    if (status && logged.size != 0 && !are_identical(place, old.view())) {
        status = assign(place, old.view());
    }
    note_failure(status);
}

void edit_writer::put_back(const field_owner& owner, const vector<logged_value>& logged) {
    // Properties go back together, so that their setters run in order.
    place_edit back;
    const logged_value* next = logged.begin();
    for (const shape* const each : owner.shapes) {
        for (const field_shape& field : each->fields) {
            const place_path::step at{path_, field.notes.name};
            const logged_value old = *next++;
            if (!field.is_property()) {
                put_back({&field.type(), field.locate(owner.address)}, old);
                continue;
            }
            place_edit made;
            made.field = &field;
            made.type = &field.type();
            if (has_changed(field, owner.address, old, made.value)) {
                back.parts.push_back(std::move(made));
            }
        }
    }
    if (const result<void> status = back.parts.empty() ? result<void>{} : run_setters(owner, back);
        !status) {
        left_changed.push_back(std::string{status.error().path()});
    }
}

bool edit_writer::has_changed(const field_shape& field, const void* owner, logged_value logged,
                              held& old) {
    if (logged.size == 0 || !read_logged(logged, field.type(), old)) {
        return false;
    }
    held now;
    return field.is_property()
               ? !(take_property(field, owner, now) && are_identical(now.view(), old.view()))
               : !are_identical({&field.type(), field.locate(owner)}, old.view());
}

void edit_writer::note_failure(const result<void>& status) {
    if (!status) {
        left_changed.push_back(path_.text());
    }
}

bool edit_writer::are_identical(const part& left, const part& right) {
    const operations& actions = *left.type->actions;
    if (actions.is_simple && actions.is_inline && actions.storage == nullptr) {
        return std::memcmp(left.address, right.address, actions.size) == 0;
    }
    scratch_.restart(log_.out.depth);
    scratch_.pass_handles();
    actions.write(scratch_, left.address);
    const std::size_t size = scratch_.buffer().size();
    actions.write(scratch_, right.address);
    const std::string_view both = chars_of(scratch_);
    const bool is_same = !scratch_.failure && both.substr(0, size) == both.substr(size);
    scratch_.release_handles();
    return is_same;
}

} // namespace keel::inline KEEL_ABI::detail
