#pragma once

#include <keel/value/inspector.hpp>

#include <keel/value/transfer.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

part inspector::stand_in(part item) {
    const operations& actions = *item.type->actions;
    return copy_as(actions.stand_in(), actions.write, item.address, item.is_fixed);
}

part inspector::field(part owner, const field_shape& member) {
    if (!member.is_property()) {
        return {&member.type(), member.locate(owner.address), owner.is_fixed};
    }
    return copy_as(member.type(), member.write_at, owner.address, owner.is_fixed);
}

vector<part> inspector::children(part whole, std::size_t most) {
    vector<part> found;
    if (const auto list = whole.type->actions->list) {
        const std::size_t size = list(whole.address, 0, {});
        found.resize(size < most ? size : most);
        list(whole.address, 0, {found.data(), found.size()});
    }
    for (const field_shape& member : whole.type->fields) {
        found.push_back(field(whole, member));
    }
    return found;
}

part inspector::content(part holder) {
    part found;
    holder.type->actions->list(holder.address, 0, {&found, 1});
    found.is_fixed = found.is_fixed || holder.is_fixed;
    return found;
}

part inspector::open(part untyped) {
    return keep(untyped_in(untyped)->opened(), true);
}

part inspector::plain(part item) {
    item = outline(item);
    return untyped_in(item) != nullptr ? open(item) : item;
}

part inspector::outline(part item, const shape** named) {
    for (item = unwrapped(item); item.type != nullptr;) {
        if (const untyped_value* const untyped = untyped_in(item)) {
            if (untyped->code() >= type_code::list && !is_holder(untyped->code())) {
                break;
            }
            item = open(item);
            continue;
        }
        if (named != nullptr && *named == nullptr && is_named(*item.type) &&
            !is_holder(item.type->code)) {
            *named = item.type;
        }
        if (item.type->actions->stand_in != nullptr) {
            item = stand_in(item);
        } else if (is_holder(item.type->code)) {
            item = content(item);
        } else {
            break;
        }
    }
    return item;
}

part inspector::keep(result<held> made, bool is_fixed) {
    if (!made) {
        failure = made.error();
        return {};
    }
    temporaries_ = new temporary_value{std::move(*made), temporaries_};
    part kept = temporaries_->item.view();
    kept.is_fixed = is_fixed;
    return kept;
}

part inspector::copy_as(const shape& type, void (*write)(codec_output&, const void*),
                        const void* source, bool is_fixed) {
    transfer carrier;
    write(carrier.out, source);
    temporaries_ = new temporary_value{{}, temporaries_};
    held& copy = temporaries_->item;
    const result<void> status =
        carrier.deliver([&](decoder& in) { return copy.read(type, in, nullptr); });
    if (!status) {
        failure = status.error();
        return {};
    }
    return {&type, copy.view_as(type).address, is_fixed};
}

void inspector::free_temporaries() noexcept {
    while (const temporary_value* const first = temporaries_) {
        temporaries_ = first->next;
        delete first;
    }
}

bool any_shape_in(const shape& type, function_ref<bool(const shape&)> is_wanted) {
    if (type.parts.empty() && type.fields.empty()) {
        return is_wanted(type);
    }
    // A type may contain itself, so each is listed only once.
    vector<const shape*> found{&type};
    const auto add = [&found](const shape& inner) {
        for (const shape* const earlier : found) {
            if (earlier == &inner) {
                return;
            }
        }
        found.push_back(&inner);
    };
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t index = 0; index < found.size(); ++index) {
        const shape& next = *found[index];
        if (is_wanted(next)) {
            return true;
        }
        for (const shape_source inner : next.parts) {
            add(inner());
        }
        for (const field_shape& member : next.fields) {
            add(member.type());
        }
    }
    return false;
}

} // namespace keel::inline KEEL_ABI::detail
