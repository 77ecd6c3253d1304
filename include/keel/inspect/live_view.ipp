#pragma once

#include <keel/inspect/live_view.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/parts.hpp>
#include <keel/codec/shared_values.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/error.hpp>
#include <keel/core/to_std_vector.hpp>
#include <keel/inspect/live_parts.hpp>
#include <keel/object/cast.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/print.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> live_view::follow(const cursor_root& root, cursor_steps steps, cursor_use purpose,
                               view_user use) {
    live_view found{root};
    found.walker_.copies_views = purpose == cursor_use::edit;
    const result<void> walked = found.walk(steps);
    return walked ? use(found) : walked;
}

result<void> live_view::walk(cursor_steps steps) {
    if (skip_to_found(steps)) {
        is_member_ = false;
    } else if (root_.borrowed.type != nullptr) {
        walker_.enter(root_.borrowed);
    } else {
        side_block* const block = root_.object.get();
        object_ = object_ptr::adopt(block != nullptr ? block->lock() : nullptr);
        if (object_.get() == nullptr) {
            return make_error(errc::bad_path, {"the object has been destroyed"});
        }
        if (steps.empty()) {
            const result<const class_info*> info = class_of(**root_.types, *object_.get());
            class_ = info.value_or(nullptr);
            return info ? result<void>{} : info.error();
        }
        if (result<void> entered = walker_.enter_object(*object_.get(), type_of(*object_.get()),
                                                        steps[0]->name, root_.is_const);
            !entered) {
            return entered;
        }
        steps = steps.subspan(1);
    }
    for (std::size_t index = 0;; ++index) {
        if (item().type->code == type_code::dynamic) {
            walker_.enter({item().type, item().address, true});
            walker_.enter(unwrapped(item()));
            is_member_ = false;
            if (item().type == nullptr) {
                return make_error(errc::bad_path, {"the value is empty"});
            }
        }
        is_member_ = is_member_ && item().address != nullptr &&
                     item().type->actions->stand_in == nullptr &&
                     item().type->code == type_code::record;
        if (index == steps.size()) {
            break;
        }
        if (result<void> taken = take_step(*steps[index]); !taken) {
            return taken;
        }
    }
    type_ = item().type;
    field_ = walker_.here().field;
    return {};
}

bool live_view::skip_to_found(cursor_steps& steps) {
    for (std::size_t count = walker_.copies_views ? 0 : steps.size(); count != 0; --count) {
        const cursor_step& step = *steps[count - 1];
        if (step.found.type != nullptr && step.found_at == root_.edit_count()) {
            walker_.enter(step.found);
            steps = steps.subspan(count);
            return true;
        }
    }
    return false;
}

void live_view::note_found(cursor_step& step, part inside) {
    step.found = {inside.type, inside.address, inside.is_fixed || !walker_.is_writable()};
    step.found_at = root_.edit_count();
}

void live_view::steps_to(std::size_t first, slice<cursor_step> steps) {
    const operations& actions = *item().type->actions;
    if (actions.bits != nullptr) {
        return cursor_view::steps_to(first, steps);
    }
    const std::size_t stride = code() == type_code::map ? 2 : 1;
    vector<part> parts(steps.size() * stride);
    actions.list(item().address, first * stride, {parts.data(), parts.size()});
    for (std::size_t index = 0; index < steps.size(); ++index) {
        steps[index].index = first + index;
        if (actions.find != nullptr) {
            step_by_key(item(), parts[index * stride].address, steps[index]);
        }
        note_found(steps[index], parts[(index * stride) + stride - 1]);
    }
}

void live_view::locate_entry(cursor_step& entry) {
    note_found(entry, find_entry(item(), keel_view(entry.key)));
}

result<void> live_view::take_step(const cursor_step& step) {
    using to = cursor_step::to;
    if (result<void> opened = walker_.open(step.what == to::element); !opened) {
        return opened;
    }
    const type_code code = item().type->code;
    if (step.what == to::field) {
        return walker_.enter_struct(step.name);
    }
    if (step.what == to::entry) {
        return walker_.enter_key(keel_view(step.key));
    }
    if (step.what == to::element && code != type_code::map) {
        return walker_.enter_element(step.index);
    }
    if (step.what == to::element || step.what == to::key) {
        if (result<void> ordered = check_order(walker_); !ordered) {
            return ordered;
        }
        const part found = entry_part(item(), step.index, step.what == to::key);
        if (found.type == nullptr) {
            return make_error(errc::bad_path, {"there is no entry at ", step.index});
        }
        walker_.enter(found);
        return {};
    }
    if (step.what == to::content
            ? code != type_code::optional
            : code != type_code::variant || chosen_alternative(item()) != step.index) {
        return make_error(errc::bad_path, {"the variant holds another alternative"});
    }
    return walker_.enter_content();
}

type_code live_view::code() const noexcept {
    return type_ != nullptr ? shown_code(*type_) : type_code::object;
}

std::string live_view::type_name() const {
    return type_ != nullptr ? type_text(*type_) : std::string{class_->name()};
}

std::string_view live_view::name() const noexcept {
    return field_ != nullptr ? field_->notes.name : std::string_view{};
}

/// The type that the walker will have opened.
inline const operations& opened_actions(const shape* type) noexcept {
    while (type->actions->stand_in != nullptr) {
        type = &type->actions->stand_in();
    }
    return *type->actions;
}

bool live_view::has_keys() const noexcept {
    return type_ != nullptr && opened_actions(type_).find != nullptr;
}

bool live_view::has_unique_keys() const noexcept {
    return type_ != nullptr && opened_actions(type_).has_unique_keys;
}

bool live_view::is_resizable() {
    return type_ != nullptr &&
           (code() == type_code::optional || opened_actions(type_).edit != nullptr);
}

result<void> live_view::check_writable() {
    if (root_.is_const) {
        return make_error(errc::not_writable, {"this was reached as const"});
    }
    return walker_.check_writable();
}

bool live_view::can_own() const {
    const auto is_ref = [](const shape& each) {
        return each.code == type_code::ref || each.code == type_code::dynamic || each.is_open();
    };
    return type_ == nullptr || any_shape_in(*type_, is_ref);
}

std::vector<enumerator_info> live_view::enumerators() const {
    std::vector<enumerator_info> listed(type_->enumerators.size());
    for (std::size_t index = 0; index < listed.size(); ++index) {
        const enumerator_entry& each = type_->enumerators[index];
        listed[index] = {each.notes.name, each.value, each.notes.comment()};
    }
    return listed;
}

std::vector<std::string_view> live_view::alternatives() const {
    std::vector<std::string_view> labels(type_->labels.size());
    for (std::size_t index = 0; index < labels.size(); ++index) {
        labels[index] = names_of(**root_.types).constants.keep(type_->labels[index]());
    }
    return labels;
}

field_list live_view::fields() const noexcept {
    return class_ != nullptr ? field_list{*class_} : field_list{*type_};
}

const void* live_view::fixed_fields(vector<listed_field>& fields) const {
    if (!is_member_) {
        return nullptr;
    }
    const void* const address = class_ != nullptr ? object_.get() : item().address;
    fields = this->fields().measure(address);
    return address;
}

result<std::size_t> live_view::size() {
    if (const field_shape* unused = nullptr;
        code() == type_code::object || code() == type_code::record) {
        return fields().find(0, unused);
    }
    if (code() < type_code::list || code() == type_code::enumeration) {
        return std::size_t{0};
    }
    if (const result<void> opened = walker_.open(!walker_.copies_views); !opened) {
        return opened.error();
    }
    const operations& actions = *item().type->actions;
    return actions.bits != nullptr
               ? actions.bits->size(item().address)
               : actions.list(item().address, 0, {}) / (code() == type_code::map ? 2 : 1);
}

std::string_view live_view::name_at(std::size_t index) {
    if (code() == type_code::variant) {
        const std::size_t chosen = chosen_alternative(item());
        return names_of(**root_.types)
            .constants.keep(chosen < type_->labels.size()
                                ? type_->labels[chosen]()
                                : data_type{inspector::content(item()).type}.name());
    }
    const field_shape* found = nullptr;
    fields().find(index, found);
    return found != nullptr ? found->notes.name : std::string_view{};
}

cursor_step live_view::step_to(std::size_t index) {
    cursor_step step{.index = index};
    if (code() == type_code::object || code() == type_code::record) {
        step = step_to_field(name_at(index));
    } else if (code() == type_code::optional) {
        step.what = cursor_step::to::content;
    } else if (code() == type_code::variant) {
        step = {cursor_step::to::alternative, chosen_alternative(item())};
    } else if (code() == type_code::map) {
        step_by_key(item(), entry_part(item(), index, true).address, step);
    }
    return step;
}

cursor_step live_view::step_to_field(std::string_view name) {
    return {.what = cursor_step::to::field, .name = std::string{name}};
}

result<cursor_step> live_view::step_to_entry(const value& key) {
    result<value> exact = convert(keel_view(key), type_->parts[0]());
    if (!exact) {
        return exact.error();
    }
    return cursor_step{.what = cursor_step::to::entry, .key = std::move(*exact)};
}

result<value> live_view::get(const shape* /*wanted*/) {
    if (class_ == nullptr) {
        return walker_.here().copy();
    }
    return root_.is_const ? value{static_cast<const any_object*>(object_.get())}
                          : value{object_.get()};
}

result<void> live_view::keys(std::size_t first, std::size_t count, compound& copies) {
    const std::size_t stride = code() == type_code::map ? 2 : 1;
    vector<part> parts(count * stride);
    item().type->actions->list(item().address, first * stride, {parts.data(), parts.size()});
    copies = compound(count);
    for (std::size_t index = 0; index < count; ++index) {
        result<value> copy = copy_of(parts[index * stride]);
        if (!copy) {
            return copy.error();
        }
        copies[index] = std::move(*copy);
    }
    return {};
}

any_object* live_view::object() const noexcept {
    return object_.get();
}

bool live_view::is_a(std::string_view class_name) const {
    for (const class_layer* const layer : keel_layers(*class_)) {
        if (layer->form().name == class_name) {
            return true;
        }
    }
    return false;
}

result<cursor_path> live_view::target() {
    if (const result<void> opened = walker_.open(false); !opened) {
        return opened.error();
    }
    any_object* const found = walker_.target();
    return found == nullptr
               ? cursor_path{}
               : start_path(**root_.types, found, {}, type_->is_const_target, root_.options);
}

std::vector<std::string_view> live_view::classes() const {
    vector<std::string_view> names;
    for (const class_info* const each : keel_index(**root_.types).classes()) {
        if (each->can_create() && each->type().is_a(*type_->target)) {
            names.push_back(each->name());
        }
    }
    return to_std_vector(std::move(names));
}

result<void> live_view::point_at(const cursor_root* object) {
    if (object == nullptr) {
        return set({});
    }
    if (object->source) {
        return make_error(errc::bad_value, {"a handle of the program cannot lead into a document"});
    }
    return follow(*object, {}, cursor_use::read, [&](cursor_view& found) {
        const result<value> handle = found.get(nullptr);
        return handle ? set(*handle) : handle.error();
    });
}

result<void> live_view::create(std::string_view class_name, cursor_path& made) {
    load_context none;
    const result<const class_info*> info = creatable((*root_.types)->find(class_name), class_name);
    if (info && !(*info)->type().is_a(*type_->target)) {
        return make_error(errc::wrong_type,
                          {"a ", class_name, " is not a ", type_->target->name()});
    }
    const result<ref<any_object>> object =
        info ? (*info)->create(conversion_services::current_or(none)) : info.error();
    if (!object) {
        return object.error();
    }
    made = start_path(**root_.types, object->get(), {}, type_->is_const_target, root_.options);
    return set(*object);
}

result<void> live_view::set(const value& given) {
    return walker_.assign(keel_view(given));
}

result<cursor_step> live_view::insert(std::size_t index, const value* key, const value* given) {
    if (code() != type_code::optional) {
        return insert_in_container(walker_, index, key, given);
    }
    const result<void> filled = replace_content(walker_, 1, &type_->parts[0](), given);
    return filled ? result<cursor_step>{cursor_step{cursor_step::to::content}} : filled.error();
}

result<void> live_view::erase(std::size_t index) {
    if (code() == type_code::optional) {
        return replace_content(walker_, 0, nullptr, nullptr);
    }
    return change_opened(walker_, [&](const part& whole) {
        result<void> status = check_order(walker_);
        if (status) {
            detail::erase_entry(whole, index);
        }
        return status;
    });
}

result<void> live_view::erase_entry(const cursor_step& entry) {
    const part key = keel_view(entry.key);
    return change_opened(walker_, [&](const part& whole) -> result<void> {
        if (find_entry(whole, key).type == nullptr) {
            return make_error(errc::bad_path, {"there is no key ", printed(key)});
        }
        erase_key(whole, key.address);
        return {};
    });
}

result<void> live_view::move(std::size_t from, std::size_t to) {
    return change_opened(walker_, [&](const part& whole) {
        move_entry(whole, from, to);
        return result<void>{};
    });
}

result<void> live_view::choose(std::size_t index) {
    return replace_content(walker_, index, &type_->parts[index](), nullptr);
}

} // namespace keel::inline KEEL_ABI::detail
