#pragma once

#include <keel/stream/field_watcher.hpp>

#include <keel/core/exchange.hpp>
#include <keel/patch/byte_text.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool field_watcher::watch(any_object& target, slice<const shape* const> shapes) {
    if (detail::exchange(objects_[&target], 1U) != 0) {
        return false;
    }
    if (!values_) {
        values_ = make_box<encoder>(nesting{~std::size_t{0}});
        values_->pass_handles();
    }
    values_->buffer().shorten(fields_.empty() ? 0 : fields_.back().end);
    for (const shape* const each : shapes) {
        for (const field_shape& field : each->fields) {
            field.write(*values_, &target);
            fields_.push_back({object_ptr{&target}, &field, values_->buffer().size()});
        }
    }
    return true;
}

void field_watcher::compare() {
    std::size_t begin = 0;
    for (watched_field& each : fields_) {
        values_->buffer().shorten(fields_.back().end);
        each.field->write(*values_, each.target.get());
        const std::string_view all = chars_of(*values_);
        each.is_changed = values_->failure ||
                          all.substr(begin, each.end - begin) != all.substr(fields_.back().end);
        begin = each.end;
    }
}

void field_watcher::tell() {
    vector<watched_field> changed = std::move(fields_);
    erase_if(changed, [](const watched_field& each) { return !each.is_changed; });
    objects_.clear();
    values_ = {}; // objects that have left the graph are destroyed here, before any hook runs
    for (const watched_field& each : changed) {
        each.target.get()->on_changed(each.field->notes.name);
    }
}

} // namespace keel::inline KEEL_ABI::detail
