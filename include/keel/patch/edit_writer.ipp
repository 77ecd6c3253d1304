#pragma once

#include <keel/patch/edit_writer.hpp>

#include <keel/codec/field_loader.hpp>
#include <keel/core/error.hpp>
#include <keel/patch/container_writer.hpp>
#include <keel/patch/element_index.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/exchange.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/simple.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>

#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> edit_writer::write(const part& place, place_edit& edit) {
    const value_walker::level entered{depth_};
    if (!entered.fits()) {
        return depth_.status;
    }
    if (edit.what != place_edit::kind::inside) {
        edit.old_value = log(place);
        if (place.type->actions->list != nullptr) {
            edit.old_transients = edit_log::keep_transients(place);
        }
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
    if (!status || edit.erased.size() + edit.inserted.size() == 0) {
        return status;
    }
    status = container_writer{place, edit, &log_}.write();
    return status ? status : path_.locate(status.error());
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
                                        each.name, in.position(), later)) {
                return in.blame_field(each.name);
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

template <class Visit>
result<void> edit_writer::for_each_part(const part& whole, place_edit& edit, Visit visit) {
    const bool goes_by_key = has_keys(*whole.type) && whole.type->actions->has_unique_keys;
    const element_index elements{whole, goes_by_key ? 0 : edit.parts.size()};
    for (place_edit& inner : edit.parts) {
        const auto visit_inner = [&]() -> result<void> {
            const part found = has_keys(*whole.type) && inner.index == 0
                                   ? find_entry(whole, inner.key.view())
                                   : elements[inner.index];
            return found.type != nullptr && is_same_type(*found.type, *inner.type)
                       ? visit(found, inner)
                       : path_.locate(place_is_gone());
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

vector<logged_value> edit_writer::log(const field_owner& owner) {
    vector<logged_value> logged;
    for (const shape* const each : owner.shapes) {
        for (const field_shape& field : each->fields) {
            logged.push_back(log_.add([&](encoder& out) { field.write(out, owner.address); }));
        }
    }
    return logged;
}

void edit_writer::undo(const part& place, place_edit& edit) {
    if (edit.old_value.size != 0) {
        put_back(place, edit.old_value);
        if (const part old = edit.old_transients.view();
            old.type != nullptr && are_identical(old, place)) {
            copy_transients(old, place);
        }
    } else if (edit.erased_count + edit.inserted_count != 0) {
        note_failure(container_writer{place, edit, &log_}.undo());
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

void edit_writer::put_back(const part& place, logged_value logged) {
    held old;
    result<void> status = logged.size != 0 ? log_.read(logged, *place.type, old) : result<void>{};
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
    if (logged.size == 0 || !log_.read(logged, field.type(), old)) {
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
    scratch_.restart(log_.depth());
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
