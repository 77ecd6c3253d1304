#pragma once

#include <keel/flow/rule_checker.hpp>

#include <keel/codec/nesting.hpp>
#include <keel/codec/parts.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/text.hpp>
#include <keel/object/side_block.hpp>
#include <keel/reflect/attributes.hpp>
#include <keel/value/inspector.hpp>
#include <keel/wire/outgoing.hpp>
#include <keel/wire/port.hpp>
#include <keel/wire/state.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Calls `take` with each wire that ends at the object.
inline void for_each_wire_to(const any_object& target, function_ref<void(const wire_state&)> take) {
    if (const side_block* const side = existing_side_block(target)) {
        side->incoming.for_each([&take](slot_node& node) {
            if (node.is_wire && !node.is_far && is_in_place(wire_node::of(node))) {
                take(wire_node::of(node));
            }
        });
    }
}

/// The number in a port's name, such as 3 for `step_3`. It is zero for a name of another form.
inline std::uint32_t port_number(std::string_view name, std::string_view prefix) noexcept {
    constexpr std::size_t most_digits = 9;
    if (!name.starts_with(prefix) || name.size() > prefix.size() + most_digits) {
        return 0;
    }
    std::uint32_t number = 0;
    for (const char digit : name.substr(prefix.size())) {
        if (digit < '0' || digit > '9') {
            return 0;
        }
        number = (number * 10) + static_cast<std::uint32_t>(digit - '0');
    }
    return number;
}

/// Whether a value, once `inspector::plain` has unwrapped it, is one that `flow::required` refuses.
inline bool is_empty_part(part item) {
    if (item.type == nullptr) {
        return true;
    }
    const type_code code = item.type->code;
    if (is_text(code) || is_handle(code)) {
        const leaf found = peek(item);
        return found.text.empty() && found.target.get() == nullptr;
    }
    inspector look;
    return (is_series(code) || code == type_code::map) && look.children(item, 1).empty();
}

/// Whether it is a `saved_value` or a `value`. Rules do not enter what those hold, since its type
/// may be known before a save and not after the load.
inline bool holds_any_type(const shape& type) noexcept {
    return type.code == type_code::dynamic || type.is_open() ||
           (type.code == type_code::optional && holds_any_type(type.parts[0]()));
}

result<void> check_bounds(const flow::bounds& rule, std::string_view name, const any_number& number,
                          bool is_float) {
    const auto end_at = [is_float](double exact) {
        float rounded = 0;
        return is_float && any_number{exact}.convert_to(rounded) ? any_number{rounded}
                                                                 : any_number{exact};
    };
    if (number >= end_at(rule.lowest) && number <= end_at(rule.highest)) {
        return {};
    }
    std::string wanted{rule.reason};
    if (wanted.empty()) {
        wanted = any_number{rule.highest}.is_finite()
                     ? concatenate({name, " must be from ", rule.lowest, " to ", rule.highest})
                     : concatenate({name, " must be ", rule.lowest, " or more"});
    }
    return make_error(errc::bad_value, {wanted, ", and not ", number.text()});
}

rule_checker::value_rules rule_checker::value_rules::of(const member_notes& notes) noexcept {
    return {find_attribute<flow::bounds>(notes), find_attribute<flow::required_t>(notes) != nullptr,
            find_attribute<flow::script_name_t>(notes) != nullptr};
}

void rule_checker::check_fields(const any_object& member, const class_info& info) {
    for (const auto& [owner, field] : rules_of(info).fields) {
        inspector look;
        const part given = look.field({owner, &member}, *field);
        const std::string_view name = field->notes.name;
        if (const result<void> checked = check_value(given, value_rules::of(field->notes), name);
            !checked) {
            problems.push_back(checked.error());
            lacks_script = lacks_script || checked.error().code() == errc::unknown_name;
        }
        const auto* const counted = find_attribute<flow::counts_ports>(field->notes);
        if (counted != nullptr && given.type != nullptr && is_number(given.type->code)) {
            check_count(member, counted->prefix, name, peek(given).number);
        }
    }
}

void rule_checker::check_constants(const any_object& member, const class_info& info) {
    if (!rules_of(info).has_ruled_ports) {
        return;
    }
    for_each_wire_to(member, [this](const wire_state& wire) {
        const member_notes& slot = wire.slot->notes;
        for (std::size_t index = 0; index < wire.feeds.size(); ++index) {
            value_rules rules = value_rules::of(slot);
            if (rules.bounds != nullptr && rules.bounds->parameter >= 0 &&
                static_cast<std::size_t>(rules.bounds->parameter) != index) {
                rules.bounds = nullptr;
            }
            const feed& each = wire.feeds[index];
            if (const result<void> checked =
                    each.is_constant ? check_value(keel_view(each.constant), rules, "the constant")
                                     : result<void>{};
                !checked) {
                const error cause = about_argument(index, checked.error());
                problems.push_back(
                    make_error(cause.code(), {"a wire to ", slot.name, ": ", cause.reason()}));
            }
        }
    });
}

const rule_checker::class_rules& rule_checker::rules_of(const class_info& info) {
    if (const class_rules* const known = classes_.find(&info)) {
        return *known;
    }
    const auto has_ruled_field = [](const shape& type) {
        bool is_found = false;
        for (const field_shape& field : type.fields) {
            is_found = is_found || !value_rules::of(field.notes).empty();
        }
        return is_found;
    };
    class_rules& found = classes_[&info];
    for (const class_layer* const layer : keel_layers(info)) {
        for (const field_shape& field : layer->form().fields) {
            if (!value_rules::of(field.notes).empty() ||
                find_attribute<flow::counts_ports>(field.notes) != nullptr ||
                any_shape_in(field.type(), has_ruled_field)) {
                found.fields.push_back({&layer->form(), &field});
            }
        }
        for (const port* const each : layer->ports) {
            found.has_ruled_ports = found.has_ruled_ports || !value_rules::of(each->notes).empty();
            for (const parameter& taken : each->parameters) {
                found.has_ruled_ports =
                    found.has_ruled_ports || any_shape_in(taken.type(), has_ruled_field);
            }
        }
    }
    return found;
}

result<void> rule_checker::check_value(part given, value_rules rules, std::string_view name,
                                       std::size_t depth) const {
    inspector look;
    const part item = look.plain(given);
    if (rules.is_required && is_empty_part(item)) {
        return make_error(errc::bad_value, {name, " must not be empty"});
    }
    const type_code code = item.type != nullptr ? item.type->code : type_code::opaque;
    if (is_number(code) && rules.bounds != nullptr) {
        return check_bounds(*rules.bounds, name, peek(item).number, code == type_code::f32);
    }
    if (code == type_code::string && rules.is_script_name && !peek(item).text.empty()) {
        return host_access::check_script(host_, std::string{peek(item).text});
    }
    const bool has_parts = code == type_code::record || code == type_code::map || is_series(code);
    if (!has_parts || holds_any_type(*given.type) || depth == default_nesting_limit) {
        return {};
    }
    const vector<part> parts = look.children(item);
    rules.is_required = false;
    // A map's keys and values alternate, and the rules are for the values.
    const std::size_t step = code == type_code::map ? 2 : 1;
    for (std::size_t index = step - 1; index < parts.size(); index += step) {
        const member_notes* const field =
            code == type_code::record ? &item.type->fields[index].notes : nullptr;
        if (result<void> checked =
                field != nullptr ? check_value(parts[index], value_rules::of(*field),
                                               concatenate({name, ".", field->name}), depth + 1)
                                 : check_value(parts[index], rules, name, depth + 1);
            !checked) {
            return checked;
        }
    }
    return {};
}

void rule_checker::check_count(const any_object& member, std::string_view prefix,
                               std::string_view field, const any_number& count) {
    const auto check_port = [&](const port& wired) {
        const std::uint32_t number = port_number(wired.notes.name, prefix);
        if (number != 0 && any_number{number} > count) {
            problems.push_back(make_error(errc::unknown_name, {wired.notes.name, " is wired, but ",
                                                               field, " is ", count.text()}));
        }
    };
    for (const wire_state* const wire : outgoing_wires(member)) {
        check_port(*wire->source);
    }
    for_each_wire_to(member, [&](const wire_state& wire) {
        if (!wire.slot->is_signal()) {
            check_port(*wire.slot);
        }
    });
}

} // namespace keel::inline KEEL_ABI::detail
