#pragma once

#include <keel/archive/owned_objects.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/shared_values.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text.hpp>
#include <keel/value/print.hpp>

#include <atomic>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

vector<owning_edge> owned_finder::find(const any_object& owner) {
    begin_pass();
    if (const class_info* const info = types_.find(type_of(owner))) {
        for (const class_layer* const layer : keel_layers(*info)) {
            inspector look;
            search_fields(look, {&layer->form(), &owner}, false, 0);
        }
    }
    if (const kept_data* const kept = kept_of(owner);
        kept != nullptr && kept->layout.get() != nullptr) {
        search_kept(*kept);
    }
    return std::move(found_);
}

vector<owning_edge> owned_finder::find(part item) {
    begin_pass();
    inspector look;
    search(look, item, false, 0);
    return std::move(found_);
}

bool owned_finder::may_own(const shape& type) {
    constexpr std::uint32_t yes = 1;
    constexpr std::uint32_t no = 2;
    const auto owns = [this](const shape& each) {
        return each.code == type_code::ref || (finds_weak_ && each.code == type_code::weak) ||
               each.code == type_code::dynamic || each.is_open() || !each.transient_fields.empty();
    };
    std::uint32_t& answer = may_own_[&type];
    if (answer == 0) {
        answer = any_shape_in(type, owns) ? yes : no;
        has_met_plugin_ = has_met_plugin_ || (type.home != &this_module && type.home->may_unload());
    }
    return answer == yes;
}

void owned_finder::search(inspector& look, part item, bool is_computed, std::size_t depth) {
    if (item.type != nullptr && item.type->code == type_code::dynamic) {
        item = static_cast<const held*>(item.address)->view_unless_common();
    }
    if (item.type == nullptr || !may_own(*item.type) || depth > default_nesting_limit ||
        !stack_.has_room()) {
        return;
    }
    const type_code code = item.type->code;
    const bool is_pointer = is_plain_shared_pointer(*item.type);
    if (only_stored_ && item.type->actions->stand_in != nullptr) {
        if (const auto view = item.type->actions->view) {
            search(look, view(item.address), false, depth + 1);
        }
    } else if (item.type->actions->stand_in != nullptr && !is_pointer) {
        const auto search_stand_in = [&] { search(look, look.stand_in(item), true, depth + 1); };
        is_computed ? search_stand_in() : search_twice(search_stand_in);
    } else if (is_handle(code)) {
        add(peek(item).target.get(), is_computed, code == type_code::weak);
    } else if (code == type_code::record) {
        search_fields(look, item, is_computed, depth);
    } else {
        item = is_pointer ? item.type->actions->view(item.address) : item;
        const vector<part> parts = look.children(item);
        const bool was_repeat = is_repeat_;
        if (parts.empty() || (code == type_code::shared_array && !enter_array(parts[0].address))) {
            return;
        }
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const std::size_t length = enter_element(item.type->code, parts, index);
            search(look, parts[index], is_computed, depth + 1);
            leave(length);
        }
        is_repeat_ = was_repeat;
    }
}

void owned_finder::search_fields(inspector& look, part whole, bool is_computed, std::size_t depth) {
    std::size_t first_transient = 0;
    for (const slice<const field_shape> fields :
         {whole.type->fields, whole.type->transient_fields}) {
        first_transient = found_.size();
        for (const field_shape& field : fields) {
            const std::size_t length = enter_field(field.notes.name);
            if (field.list_owned != nullptr) {
                field.list_owned(field.locate(whole.address), this,
                                 [](void* self, any_object* target) {
                                     static_cast<owned_finder*>(self)->add(target, false);
                                 });
            } else if (only_stored_ && field.is_property()) {
                if (field.is_reachable() && field.property->view != nullptr &&
                    may_own(field.type())) {
                    search(look, {&field.type(), field.property->view(whole.address)}, false,
                           depth + 1);
                }
            } else if (field.is_reachable() && may_own(field.type())) {
                const auto search_field = [&] {
                    search(look, look.field(whole, field), is_computed || field.is_property(),
                           depth + 1);
                };
                field.is_property() && !is_computed ? search_twice(search_field) : search_field();
            }
            leave(length);
        }
    }
    for (; first_transient < found_.size(); ++first_transient) {
        found_[first_transient].is_transient = true;
    }
}

void owned_finder::search_kept(const kept_data& kept) {
    auto* value = const_cast<datum*>(kept.values.data());
    for (const kept_class::field& field : kept.layout.get()->fields) {
        if (field.saved != nullptr) {
            const std::size_t length = enter_field(field.saved->name);
            search_datum({field.saved, value++}, 0);
            leave(length);
        }
    }
}

void owned_finder::search_datum(datum_view value, std::size_t depth) {
    const type_code code = value.type->code;
    if (code == type_code::ref) {
        add(value.holder->target().get(), false);
    }
    if (value.type->plain_size != 0 || value.stride() != 0 || depth >= default_nesting_limit ||
        !stack_.has_room()) {
        return;
    }
    const std::size_t count = value.size();
    const bool was_repeat = is_repeat_;
    if (count == 0 || (code == type_code::shared_array && !enter_array(value.contents()))) {
        return;
    }
    for (std::size_t index = 0; index < count; ++index) {
        const datum_view inner = value.part(index);
        const std::size_t length =
            is_series(code)
                ? enter_element(code, {}, index)
                : enter_field(code == type_code::record ? inner.type->name : std::string_view{});
        search_datum(inner, depth + 1);
        leave(length);
    }
    is_repeat_ = was_repeat;
}

void owned_finder::search_twice(function_ref<void()> search_once) {
    // Each search starts with no findings and no arrays, and the earlier ones are put back after.
    vector<owning_edge> earlier = std::move(found_);
    address_map earlier_arrays = detail::exchange(arrays_, {});
    search_once();
    const vector<owning_edge> first = std::move(found_);
    address_map watched;
    for (const owning_edge& each : first) {
        if (side_block* const side = side_block_of(*each.target.get())) {
            side->was_locked.store(false, std::memory_order_relaxed);
            watched[each.target.get()] = 1;
        }
    }
    arrays_.clear();
    search_once();
    for (owning_edge& each : found_) {
        const any_object& target = *each.target.get();
        if (watched.find(&target) != 0 &&
            !existing_side_block(target)->was_locked.load(std::memory_order_relaxed)) {
            earlier.push_back(std::move(each));
        }
    }
    found_.swap(earlier);
    arrays_ = std::move(earlier_arrays);
}

bool owned_finder::enter_array(const void* elements) {
    if (only_stored_) {
        return false;
    }
    const std::uint32_t last = detail::exchange(arrays_[elements], pass_);
    if (last != pass_) {
        is_repeat_ = last != 0;
    }
    return last != pass_;
}

void owned_finder::add(any_object* target, bool is_computed, bool is_weak) {
    if (target != nullptr) {
        found_.push_back({path_, object_ptr{target}, is_computed, is_repeat_, is_weak});
    }
}

std::size_t owned_finder::enter_field(std::string_view name) {
    const std::size_t length = path_.size();
    if (element_text_ != nullptr && !name.empty()) {
        append(path_, ".");
        append(path_, name);
    }
    return length;
}

std::size_t owned_finder::enter_element(type_code code, const vector<part>& parts,
                                        std::size_t index) {
    const std::size_t length = path_.size();
    if (element_text_ != nullptr) {
        append(path_, element_text_(code, parts, index));
    }
    return length;
}

void owned_finder::leave(std::size_t length) {
    if (length != path_.size()) {
        path_.erase(length);
    }
}

std::string owned_finder::element_text(type_code code, const vector<part>& parts,
                                       std::size_t index) {
    constexpr std::size_t longest_shown_key = 40;
    if (code == type_code::map) {
        return concatenate({"[", printed(parts[index - (index % 2)], longest_shown_key), "]"});
    }
    return inspector::is_holder(code) ? "" : concatenate({"[", index, "]"});
}

} // namespace keel::inline KEEL_ABI::detail
