#pragma once

#include <keel/stream/field_watcher.hpp>

#include <keel/codec/decoder.hpp>
#include <keel/core/exchange.hpp>
#include <keel/patch/byte_text.hpp>

#include <span>

namespace keel::inline KEEL_ABI::detail {

bool field_watcher::watch(const catalog& types, any_object& target, bool is_told) {
    if (detail::exchange(objects_[&target], 1U) != 0) {
        return false;
    }
    held_.emplace_back(&target);
    encoder& out = values_.out;
    out.buffer().shorten(fields_.empty() ? 0 : fields_.back().end);
    if (const class_info* const info = types.find(type_of(target))) {
        for (const class_layer* const layer : keel_layers(*info)) {
            for (const field_shape& field : layer->form().fields) {
                field.write(out, &target);
                fields_.push_back({&target, &field, out.buffer().size(), is_told});
            }
        }
    }
    return true;
}

bool field_watcher::compare(bool all) {
    encoder& out = values_.out;
    bool is_any_changed = false;
    std::size_t begin = 0;
    for (watched_field& each : fields_) {
        each.is_changed = all || each.is_told;
        if (each.is_changed) {
            out.buffer().shorten(fields_.back().end);
            each.field->write(out, each.target);
            const std::string_view bytes = chars_of(out);
            each.is_changed = out.failure || bytes.substr(begin, each.end - begin) !=
                                                 bytes.substr(fields_.back().end);
        }
        is_any_changed = is_any_changed || each.is_changed;
        begin = each.end;
    }
    return is_any_changed;
}

void field_watcher::tell() {
    struct due_hook {
        object_ptr target;
        std::string_view field;
    };
    vector<due_hook> changes;
    for (const watched_field& each : fields_) {
        if (each.is_changed && each.is_told) {
            changes.push_back({object_ptr{each.target}, each.field->notes.name});
        }
    }
    clear();
    for (const due_hook& each : changes) {
        each.target.get()->on_changed(each.field);
    }
}

void field_watcher::restore(const load_context& context) {
    // With this, lists and maps are read over their elements, as if a constructor had made those.
    struct no_children final : child_source {
        bool create(object_entry&) override { return false; }
        void offer(object_entry&, any_object&) override {}
        void meet_root(part) override {}
    } children;
    // One setter may refuse or change what another has yet to put right.
    for (int rounds_left = 3; compare(true); --rounds_left) {
        if (rounds_left == 0 || values_.out.failure) {
            return;
        }
        decoder in = values_.reader(context);
        in.children = &children;
        const std::span<const std::byte> noted = in.rest().bytes;
        std::size_t begin = 0;
        for (const watched_field& each : fields_) {
            if (each.is_changed) {
                in.begin({noted.subspan(begin, each.end - begin), begin});
                in.is_fresh = true;
                static_cast<void>(each.field->read(in, each.target, nullptr));
            }
            begin = each.end;
        }
    }
    clear();
}

void field_watcher::clear() noexcept {
    constexpr std::size_t largest_kept = std::size_t{1} << 16U;
    if (values_.out.buffer().size() + (fields_.size() * sizeof(watched_field)) > largest_kept) {
        *this = {};
        return;
    }
    fields_.clear();
    objects_.clear();
    held_.clear();
    values_.out.restart(values_.out.depth);
    values_.out.pass_handles();
}

} // namespace keel::inline KEEL_ABI::detail
