#pragma once

#include <keel/inspect/path_walker.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/text.hpp>
#include <keel/object/cast.hpp>
#include <keel/value/compare.hpp>
#include <keel/value/parse_number.hpp>
#include <keel/value/print.hpp>
#include <keel/value/simple.hpp>

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::detail {

error at_path(error failure, const catalog& types, const type_info& root, std::string_view path) {
    const class_info* const info = types.find(root);
    failure.set_path(
        concatenate({info != nullptr ? info->name() : root.name(), ".", trimmed(path)}));
    return failure;
}

/// A copy of the value at the end of a path.
inline result<value> copy_at(const place& end, const catalog& types, const type_info& root,
                             std::string_view path) {
    result<value> copied = end.copy();
    if (!copied) [[unlikely]] {
        copied = at_path(copied.error(), types, root, path);
    }
    return copied;
}

result<value> get_known(const catalog& types, any_object& root, std::string_view path,
                        const found_name& known) {
    return copy_at(place::of(known, &root, false), types, type_of(root), path);
}

result<void> set_known(const catalog& types, any_object& root, std::string_view path,
                       const found_name& known, const part& given) {
    const type_info& root_type = type_of(root); // The assignment may destroy the root.
    if (const result<void> assigned = place::of(known, &root, false).assign(given, {root, root});
        !assigned) [[unlikely]] {
        return at_path(assigned.error(), types, root_type, path);
    }
    return {};
}

result<value> path_walker::get(path_steps&& steps) {
    if (const result<void> walked = walk(steps); !walked) {
        return walked.error();
    }
    return copy_at(here_, types_, type_of(root_), steps.path());
}

result<void> path_walker::set(path_steps&& steps, const value& given) {
    const type_info& root_type = type_of(root_); // The assignment may destroy the root.
    if (const result<void> walked = walk(steps); !walked) {
        return walked.error();
    }
    if (needs_copy_) {
        // The values before the last object do not change, so they still need no copies.
        last_viewed_step_ = last_object_step_;
        path_steps again{steps.path()};
        if (const result<void> walked = walk(again); !walked) {
            return walked.error();
        }
    }
    if (const result<void> assigned = assign(given); !assigned) {
        return at_path(assigned.error(), types_, root_type, steps.path());
    }
    return {};
}

/// The error of the step that ends at `end`, unless the path is misspelt after it.
KEEL_COLD inline error failed_step(const error& failure, const catalog& types,
                                   const any_object& root, path_steps& steps, std::size_t end) {
    const result<void> rest = steps.check_rest();
    return rest ? at_path(failure, types, type_of(root), steps.path().substr(0, end))
                : rest.error();
}

result<void> path_walker::walk(path_steps& steps) {
    for (step_ = 0; !steps.at_end(); ++step_) {
        const path_step* const step = steps.next();
        if (step == nullptr) [[unlikely]] {
            return steps.failure();
        }
        const result<void> taken =
            step_ == 0 ? enter_object(root_, start_, step->text, false) : take_step(*step);
        if (!taken) [[unlikely]] {
            return failed_step(taken.error(), types_, root_, steps, step->end);
        }
    }
    if (step_ > 1 && last_object_step_ == 0 && members_length_ == steps.path().size()) {
        remember(steps.path());
    }
    return {};
}

void path_walker::remember(std::string_view path) const {
    const void* const end = here_.item.address != nullptr ? here_.item.address : here_.owner;
    names_.add(&keel_identity(object_class_->type()), path,
               found_name::of_field(object_class_, *here_.field, object_anchor_, &root_, end));
}

void path_walker::open_property() {
    members_length_ = 0;
    const property_operations& property = *here_.field->property;
    const shape& type = *here_.item.type;
    if (property.view != nullptr && step_ <= last_viewed_step_) {
        return continue_in_view({&type, property.view(here_.owner), true});
    }
    if (property.get != nullptr) {
        simple_copy_.construct(type, [&](void* storage) { property.get(here_.owner, storage); });
    } else if (property.view != nullptr && type.actions->is_simple && type.actions->is_inline) {
        simple_copy_.copy_storage(type, property.view(here_.owner));
    } else {
        return continue_in_copy(
            inspector_.field({nullptr, here_.owner, here_.item.is_fixed}, *here_.field));
    }
    simple_original_ = here_;
    here_ = {{&type, simple_copy_.view_as(type).address, here_.item.is_fixed}};
}

void path_walker::unwrap(const path_step& step) {
    members_length_ = 0;
    for (const part& whole = here_.item;
         whole.type != nullptr && is_wrapper(*whole.type) &&
         (whole.type->actions->bits == nullptr || !step.is_subscript);) {
        if (whole.type->actions->stand_in != nullptr) {
            open_stand_in();
        } else {
            const part inside = inspector::content(whole);
            here_ = {{inside.type, inside.address, inside.is_fixed}};
        }
    }
}

void path_walker::open_stand_in() {
    if (const auto view = here_.item.type->actions->view) {
        if (const part inside = view(here_.item.address);
            !inside.is_fixed || step_ <= last_viewed_step_) {
            return continue_in_view(inside);
        }
    }
    continue_in_copy(inspector_.stand_in(here_.item));
}

void path_walker::continue_in_view(part viewed) {
    needs_copy_ = needs_copy_ || viewed.is_fixed;
    here_ = {{viewed.type, viewed.address, here_.item.is_fixed}};
}

void path_walker::continue_in_copy(part copied) {
    copies_.push_back({here_, copied});
    here_ = {copied};
}

any_object* path_walker::target_of(const part& handle) {
    if (handle.type->code == type_code::ref && simple_original_.field == nullptr) {
        return static_cast<const object_ptr*>(handle.address)->get();
    }
    object_ptr target = peek(handle).target;
    // The old keeper is released last, because it may be the only owner of the handle.
    keeper_ = std::move(target);
    return keeper_.get();
}

result<void> path_walker::take_step(const path_step& step) {
    const part& whole = here_.item;
    if (whole.address == nullptr) {
        open_property();
    }
    if (whole.type != nullptr && is_wrapper(*whole.type)) {
        unwrap(step);
    }
    const bool is_object = whole.type != nullptr && is_handle(whole.type->code);
    any_object* const target = is_object ? target_of(whole) : nullptr;
    if (whole.type == nullptr || (is_object && target == nullptr)) {
        return inspector_.failure ? *inspector_.failure
                                  : make_error(errc::bad_path, {"what comes before this is empty"});
    }
    if (step.is_subscript) {
        members_length_ = 0;
        return whole.type->code == type_code::map ? enter_entry(whole, step)
                                                  : enter_element(whole, step);
    }
    return is_object
               ? enter_object(*target, type_of(*target), step.text, whole.type->is_const_target)
               : enter_struct(whole, step.text);
}

result<void> path_walker::enter_object(any_object& target, const type_info& type,
                                       std::string_view name, bool is_fixed) {
    object_ = &target;
    copies_.clear();
    if (simple_original_.field != nullptr) {
        simple_copy_ = {};
        simple_original_ = {};
    }
    needs_copy_ = false;
    last_object_step_ = step_;
    members_length_ = name.size();
    const found_name* known = names_.find(&keel_identity(type), name);
    if (known == nullptr) [[unlikely]] {
        const result<const found_name*> learnt = learn_field(types_, type, target, name);
        if (!learnt) {
            return learnt.error();
        }
        known = *learnt;
    }
    object_class_ = known->info;
    object_anchor_ = known->anchor;
    here_ = place::of(*known, &target, is_fixed);
    return {};
}

result<void> path_walker::enter_struct(const part& whole, std::string_view name) {
    const shape& type = *whole.type;
    const found_name* const known =
        type.code == type_code::record ? names_.find(type.identity, name) : nullptr;
    if (known == nullptr) [[unlikely]] {
        return search_struct(whole, name);
    }
    arrive_in_struct(whole, *known);
    return {};
}

result<void> path_walker::search_struct(const part& whole, std::string_view name) {
    const shape& type = *whole.type;
    const result<const field_shape*> field = find_field(type, name);
    if (!field) {
        return field.error();
    }
    const found_name found =
        found_name::of_field(nullptr, **field, (*field)->is_in_virtual_base ? *field : nullptr,
                             whole.address, (*field)->locate(whole.address));
    // A flow graph may hold a struct of any plugin, and the catalog would not hear of its
    // unloading.
    if (type.home == keel_codec(*object_class_).form().home || !type.home->may_unload()) {
        names_.add(type.identity, name, found);
    }
    arrive_in_struct(whole, found);
    return {};
}

void path_walker::arrive_in_struct(const part& whole, const found_name& found) noexcept {
    const bool is_in_run = members_length_ != 0 && found.anchor == nullptr;
    members_length_ = is_in_run ? members_length_ + 1 + found.field->notes.name.size() : 0;
    here_ = place::of(found, whole.address, whole.is_fixed);
}

result<void> path_walker::enter_element(const part& whole, const path_step& step) {
    if (!is_series(whole.type->code)) {
        return make_error(errc::bad_path, {type_text(*whole.type), " has no elements"});
    }
    std::size_t index = 0;
    if (std::uint32_t digits = 0; parse_digits(step.text, digits)) [[likely]] {
        index = digits;
    } else if (const std::optional<any_number> number = parse_number(step.unescaped());
               !number || !number->convert_to(index)) {
        return make_error(errc::bad_path, {"\"", step.unescaped(), "\" is not an index"});
    }
    part found;
    const bit_operations* const bits = whole.type->actions->bits;
    const std::size_t size = bits != nullptr
                                 ? bits->size(whole.address)
                                 : whole.type->actions->list(whole.address, index, {&found, 1});
    if (index >= size) {
        return make_error(errc::bad_path, {"there are only ", size, " elements"});
    }
    if (bits != nullptr) {
        bits_ = whole;
        bit_index_ = index;
        bit_ = bits->get(whole.address, index);
        found = {&whole.type->parts[0](), &bit_};
    }
    here_ = {{found.type, found.address, found.is_fixed || whole.is_fixed}};
    return {};
}

result<void> path_walker::enter_entry(const part& whole, const path_step& step) {
    const shape& type = whole.type->parts[0]();
    held room;
    if (std::uint32_t digits = 0; is_number(type.code) && type.actions->is_simple &&
                                  parse_digits(step.text, digits) &&
                                  room.make_number(type, any_number{digits})) {
        return enter_key(whole, room.view_as(type));
    }
    const std::string own = step.kept == nullptr ? step.unescaped() : std::string{};
    const part text{&shape_of<std::string>(), step.kept == nullptr ? &own : step.kept};
    if (const void* const key = as_simple(text, type, room)) {
        return enter_key(whole, {&type, key});
    }
    const result<value> key = convert(text, type);
    return key ? enter_key(whole, keel_view(*key)) : key.error();
}

result<void> path_walker::enter_key(const part& whole, const part& key) {
    // A NaN is not looked up, because an ordered map would take it as equal to its first key.
    const type_code code = key.type->code;
    const bool is_nan = (!is_scalar(code) || code == type_code::f32 || code == type_code::f64) &&
                        std::is_neq(comparer{}.compare(key, key));
    const part found = is_nan ? part{} : whole.type->actions->find(whole.address, key.address);
    if (found.type == nullptr) {
        return make_error(errc::bad_path, {"there is no key ", printed(key)});
    }
    here_ = {{found.type, found.address, whole.is_fixed}};
    return {};
}

result<void> path_walker::assign(const value& given) {
    if (here_.item.is_fixed) {
        return make_error(errc::bad_path,
                          {"this cannot change in place; set the whole that holds it"});
    }
    if (copies_.empty() && simple_original_.field == nullptr && here_.item.address != &bit_) {
        return here_.assign(keel_view(given), {root_, *object_});
    }
    return assign_in_copy(given);
}

result<void> path_walker::assign_in_copy(const value& given) {
    const path_objects objects{root_, *object_};
    const path_objects::guard alive{objects};
    if (const result<void> assigned = here_.assign(keel_view(given), objects); !assigned) {
        return assigned.error();
    }
    if (here_.item.address == &bit_) {
        bits_.type->actions->bits->set(const_cast<void*>(bits_.address), bit_index_, bit_);
    }
    if (simple_original_.field != nullptr) {
        if (const result<void> written = simple_original_.write_back(simple_copy_.view());
            !written) {
            return written.error();
        }
    }
    for (std::size_t left = copies_.size(); left != 0; --left) {
        const copy& each = copies_[left - 1];
        if (const result<void> written = each.original.write_back(each.copied); !written) {
            return written.error();
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
