#pragma once

#include <keel/inspect/path_walker.hpp>

#include <keel/core/text.hpp>
#include <keel/object/cast.hpp>
#include <keel/value/parse_number.hpp>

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
    const result<void> assigned =
        known.read_only == nullptr
            ? place::of(known, &root, false).assign_in(root, *known.top, given)
            : refuse_read_only(*known.read_only);
    if (!assigned) [[unlikely]] {
        return at_path(assigned.error(), types, root_type, path);
    }
    return {};
}

result<value> path_walker::get(path_steps&& steps) {
    if (const result<void> walked = walk(steps); !walked) {
        return walked.error();
    }
    return copy_at(here(), types(), type_of(root_), steps.path());
}

result<void> path_walker::set(path_steps&& steps, const value& given) {
    const type_info& root_type = type_of(root_); // The assignment may destroy the root.
    if (const result<void> walked = walk(steps); !walked) {
        return walked.error();
    }
    if (needs_copy()) {
        path_steps again{steps.path()};
        if (const result<void> walked = walk(again, last_object_step_); !walked) {
            return walked.error();
        }
    }
    if (const result<void> assigned = assign(keel_view(given)); !assigned) {
        return at_path(assigned.error(), types(), root_type, steps.path());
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

result<void> path_walker::walk(path_steps& steps, std::size_t last_viewed_step) {
    for (step_ = 0; !steps.at_end(); ++step_) {
        const path_step* const step = steps.next();
        if (step == nullptr) [[unlikely]] {
            return steps.failure();
        }
        copies_views = step_ > last_viewed_step;
        const result<void> taken =
            step_ == 0 ? enter_object(root_, start_, step->text, false) : take_step(*step);
        if (!taken) [[unlikely]] {
            return failed_step(taken.error(), types(), root_, steps, step->end);
        }
    }
    // Only the spelling without spaces is remembered, so that the cache stays bounded.
    if (step_ > 1 && last_object_step_ == 0 && is_in_members() &&
        steps.path().find_first_of(" \t\r\n") == std::string_view::npos) {
        remember(steps.path());
    }
    return {};
}

result<void> path_walker::take_step(const path_step& step) {
    const part& whole = here().item;
    for (;;) {
        if (result<void> opened = open(step.is_subscript); !opened) [[unlikely]] {
            return opened;
        }
        if (!inspector::is_holder(whole.type->code)) [[likely]] {
            break;
        }
        if (result<void> entered = enter_content(); !entered) {
            return entered;
        }
    }
    const bool is_object = is_handle(whole.type->code);
    any_object* const object = is_object ? target() : nullptr;
    if (is_object && object == nullptr) {
        return make_error(errc::bad_path, {"what comes before this is empty"});
    }
    if (step.is_subscript) {
        return whole.type->code == type_code::map ? take_key(step) : take_index(step);
    }
    if (!is_object) {
        return enter_struct(step.text);
    }
    last_object_step_ = step_;
    return enter_object(*object, type_of(*object), step.text, whole.type->is_const_target);
}

result<void> path_walker::take_index(const path_step& step) {
    std::size_t index = 0;
    if (std::uint32_t digits = 0; parse_digits(step.text, digits)) [[likely]] {
        index = digits;
    } else if (const std::optional<any_number> number = parse_number(step.unescaped());
               is_series(here().item.type->code) && (!number || !number->convert_to(index))) {
        return make_error(errc::bad_path, {"\"", step.unescaped(), "\" is not an index"});
    }
    return enter_element(index);
}

result<void> path_walker::take_key(const path_step& step) {
    const shape& type = here().item.type->parts[0]();
    held room;
    if (std::uint32_t digits = 0; is_number(type.code) && type.actions->is_simple &&
                                  parse_digits(step.text, digits) &&
                                  room.make_number(type, any_number{digits})) {
        return enter_key(room.view_as(type));
    }
    const std::string own = step.kept == nullptr ? step.unescaped() : std::string{};
    return enter_key({&shape_of<std::string>(), step.kept == nullptr ? &own : step.kept});
}

} // namespace keel::inline KEEL_ABI::detail
