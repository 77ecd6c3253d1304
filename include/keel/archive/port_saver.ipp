#pragma once

#include <keel/archive/port_saver.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/format/sections.hpp>

namespace keel::inline KEEL_ABI::detail {

void port_saver::add(const class_info* info) {
    if (info == nullptr || detail::exchange(added_[info], 1U) != 0) {
        return;
    }
    for (const class_layer* const layer : keel_layers(*info)) {
        for (const port* const each : layer->ports) {
            names_.push_back(concatenate({info->name(), ".", each->notes.name}));
        }
    }
}

void port_saver::free_names() noexcept {
    vector<std::string>{}.swap(names_);
    added_.clear();
}

void port_saver::add_listed(const schema& source) {
    if (detail::exchange(added_[&source], 1U) == 0) {
        for (const std::string& each : source.ports) {
            names_.push_back(each);
        }
    }
}

void port_saver::write_names(binary_writer& out) const {
    write_name_section(out, section::ports, vector_from<std::string_view>(names_));
}

} // namespace keel::inline KEEL_ABI::detail
