#pragma once

#include <keel/wire/error_trap.hpp>

#include <keel/core/runtime.hpp>
#include <keel/wire/errors.hpp>

namespace keel::inline KEEL_ABI::detail {

wire_error_trap::wire_error_trap(const object_namer* names) noexcept
    : thread_(this_thread_state()), outer_(thread_.innermost_trap),
      names_(names != nullptr || outer_ == nullptr ? names : outer_->names_) {
    thread_.innermost_trap = this;
}

wire_error_trap::~wire_error_trap() {
    thread_.innermost_trap = outer_;
}

void wire_error_trap::report(const error& failure) {
    if (wire_error_trap* const trap = this_thread_state().innermost_trap;
        trap != nullptr && !trap->caught) {
        trap->caught = failure;
    } else {
        call_handler(service_kind::wire_error_handler, &print_wire_error, failure);
    }
}

std::string wire_error_trap::name_of(const any_object* end, const type_info& type) {
    const wire_error_trap* const trap = this_thread_state().innermost_trap;
    const bool is_wanted = trap != nullptr && trap->names_ != nullptr && !trap->caught;
    const std::string name = is_wanted ? trap->names_->name_of(end) : "";
    return name.empty() ? std::string{type.name()} : name;
}

} // namespace keel::inline KEEL_ABI::detail
