#pragma once

#include <keel/inspect/walker.hpp>

#include <keel/codec/type_text.hpp>
#include <keel/core/text.hpp>
#include <keel/object/cast.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/exchange.hpp>
#include <keel/value/print.hpp>
#include <keel/value/simple.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> walker::enter_object(any_object& target, const type_info& type, std::string_view name,
                                  bool is_fixed) {
    object_ = &target;
    copies_.clear();
    if (simple_original_.field != nullptr) {
        simple_copy_ = {};
        simple_original_ = {};
    }
    needs_copy_ = false;
    is_in_members_ = true;
    const found_name* known = names_.find(&keel_identity(type), name);
    // The catalog also remembers whole paths, and those are not the names of fields.
    if (known == nullptr || known->top != known->field) [[unlikely]] {
        const result<const found_name*> learnt = learn_field(types_, type, target, name);
        if (!learnt) {
            return learnt.error();
        }
        known = *learnt;
    }
    object_class_ = known->info;
    top_field_ = known->field;
    object_anchor_ = known->anchor;
    read_only_ = known->read_only;
    here_ = place::of(*known, &target, is_fixed);
    return {};
}

void walker::remember(std::string_view path) const {
    const void* const end = here_.item.address != nullptr ? here_.item.address : here_.owner;
    found_name whole =
        found_name::of_field(object_class_, *here_.field, object_anchor_, object_, end);
    whole.top = top_field_;
    whole.read_only = read_only_;
    whole.is_free = whole.is_free && read_only_ == nullptr;
    names_.add(&keel_identity(object_class_->type()), path, whole);
}

result<void> walker::open_computed(bool keeps_bits) {
    is_in_members_ = false;
    if (here_.item.address == nullptr) {
        open_property();
    }
    for (const part& whole = here_.item; whole.type != nullptr &&
                                         whole.type->actions->stand_in != nullptr &&
                                         (whole.type->actions->bits == nullptr || !keeps_bits);) {
        open_stand_in();
    }
    return inspector_.failure ? *inspector_.failure : result<void>{};
}

void walker::open_property() {
    const property_operations& property = *here_.field->property;
    const shape& type = *here_.item.type;
    if (property.view != nullptr && !copies_views) {
        return continue_in_view({&type, property.view(here_.owner), true});
    }
    if (property.get != nullptr) {
        simple_copy_.construct(type, [&](void* storage) { property.get(here_.owner, storage); });
    } else if (property.view != nullptr && type.actions->is_simple && type.actions->is_inline) {
        simple_copy_.copy_storage(type, property.view(here_.owner));
    } else {
        held taken;
        const field_shape* lost = nullptr;
        const result<void> status = take_property(*here_.field, here_.owner, taken, &lost);
        return continue_in_copy(status, taken, lost);
    }
    simple_original_ = here_;
    here_ = {{&type, simple_copy_.view_as(type).address, here_.item.is_fixed}};
}

void walker::open_stand_in() {
    if (const auto view = here_.item.type->actions->view) {
        if (const part inside = view(here_.item.address); !inside.is_fixed || !copies_views) {
            return continue_in_view(inside);
        }
    }
    held taken;
    const field_shape* lost = nullptr;
    const result<void> status = take_stand_in(here_.item, taken, &lost);
    continue_in_copy(status, taken, lost);
}

void walker::continue_in_view(part viewed) {
    needs_copy_ = needs_copy_ || viewed.is_fixed;
    here_ = {{viewed.type, viewed.address, here_.item.is_fixed}};
}

void walker::continue_in_copy(result<void> status, held& taken, const field_shape* lost) {
    if (lost != nullptr && copies_views) [[unlikely]] {
        status = make_error(errc::not_writable,
                            {"this edit needs a copy, which would reset the transient member ",
                             lost->notes.name,
                             "; let the getter or the codec return a copy, or set the whole"});
    }
    const part copied = inspector_.keep(status ? result<held>{std::move(taken)} : status.error(),
                                        here_.item.is_fixed);
    copies_.push_back({here_, copied});
    here_ = {copied};
}

any_object* walker::target() {
    const part& handle = here_.item;
    if (handle.type->code == type_code::ref && simple_original_.field == nullptr) {
        return static_cast<const object_ptr*>(handle.address)->get();
    }
    object_ptr found = peek(handle).target;
    // The old keeper is released last, because it may be the only owner of the handle.
    keeper_ = std::move(found);
    return keeper_.get();
}

result<void> walker::enter_struct(std::string_view name) {
    const shape& type = *here_.item.type;
    const found_name* const known =
        type.code == type_code::record ? names_.find(type.identity, name) : nullptr;
    if (known == nullptr) [[unlikely]] {
        return search_struct(name);
    }
    arrive_in_struct(*known);
    return {};
}

result<void> walker::search_struct(std::string_view name) {
    const part& whole = here_.item;
    const shape& type = *whole.type;
    const result<const field_shape*> field = find_field(type, name);
    if (!field) {
        return field.error();
    }
    const found_name found =
        found_name::of_field(nullptr, **field, (*field)->is_in_virtual_base ? *field : nullptr,
                             whole.address, (*field)->locate(whole.address));
    // A flow graph or a cursor may have a struct of any plugin, and the catalog would not hear of
    // its unloading.
    if (!type.home->may_unload() ||
        (object_class_ != nullptr && type.home == keel_codec(*object_class_).form().home)) {
        names_.add(type.identity, name, found);
    }
    arrive_in_struct(found);
    return {};
}

void walker::arrive_in_struct(const found_name& found) noexcept {
    is_in_members_ = is_in_members_ && found.anchor == nullptr;
    read_only_ = read_only_ != nullptr ? read_only_ : found.read_only;
    here_ = place::of(found, here_.item.address, here_.item.is_fixed);
}

result<void> walker::enter_element(std::size_t index) {
    const part& whole = here_.item;
    if (!is_series(whole.type->code)) {
        return make_error(errc::bad_path, {type_text(*whole.type), " has no elements"});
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
    enter(found);
    return {};
}

result<void> walker::enter_key(const part& key) {
    const part& whole = here_.item;
    if (whole.type->actions->find == nullptr) {
        return make_error(errc::bad_path, {type_text(*whole.type), " has no keys"});
    }
    const shape& type = whole.type->parts[0]();
    if (key.type != &type) {
        return convert_and_enter_key(key, type);
    }
    const part found = find_entry(whole, key);
    if (found.type == nullptr) [[unlikely]] {
        return make_error(errc::bad_path, {"there is no key ", printed(key)});
    }
    enter(found);
    return {};
}

result<void> walker::convert_and_enter_key(const part& key, const shape& type) {
    held room;
    if (const void* const exact = as_simple(key, type, room)) {
        return enter_key({&type, exact});
    }
    const result<value> converted = convert(key, type);
    return converted ? enter_key({&type, keel_view(*converted).address}) : converted.error();
}

result<void> walker::enter_content() {
    const part inside = inspector::content(here_.item);
    if (inside.type == nullptr) {
        return make_error(errc::bad_path, {"what comes before this is empty"});
    }
    enter(inside);
    return {};
}

error walker::refusal() const {
    return read_only_ != nullptr
               ? refuse_read_only(*read_only_)
               : make_error(errc::bad_path,
                            {"this cannot change in place; set the whole that holds it"});
}

result<void> walker::assign(const part& given) {
    if (object_ == nullptr || !copies_.empty() || simple_original_.field != nullptr ||
        here_.item.address == &bit_) {
        return change([&](const place& end) { return end.assign(given); });
    }
    const result<void> allowed = check_writable();
    return allowed ? here_.assign_in(*object_, *top_field_, given) : allowed;
}

result<void> walker::change(function_ref<result<void>(const place&)> edit) {
    // A setter, or the destructor of an object that is replaced, may drop its last other handle.
    const object_ptr alive{object_};
    result<void> status = check_writable();
    status = status ? edit(here_) : status;
    status = status ? write_copies_back() : status;
    if (status && object_ != nullptr) {
        object_->on_changed(top_field_->notes.name);
    }
    return status;
}

result<void> walker::write_copies_back() {
    if (here_.item.address == &bit_) {
        bits_.type->actions->bits->set(const_cast<void*>(bits_.address), bit_index_, bit_);
    }
    if (simple_original_.field != nullptr) {
        if (result<void> written = simple_original_.write_back(simple_copy_.view()); !written) {
            return written;
        }
    }
    for (std::size_t left = copies_.size(); left != 0; --left) {
        const copy& each = copies_[left - 1];
        if (result<void> written = each.original.write_back(each.copied); !written) {
            return written;
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
