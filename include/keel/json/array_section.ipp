#pragma once

#include <keel/json/array_section.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/text.hpp>
#include <keel/format/persistent_id.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void array_section::print_id(json_layout& out, const void* key, function_ref<void()> print) {
    constexpr std::size_t level_in_section = 2;
    std::size_t number = numbers_.find(key);
    if (number == 0) {
        std::string text = out.capture(level_in_section, print);
        std::string id = "array-" + spell_hash(hash_name(text));
        const std::size_t use = ++id_uses_[id];
        id += use == 1 ? "" : concatenate({"-", use});
        size_ += text.size();
        entries_.push_back({std::move(id), std::move(text)});
        number = entries_.size();
        numbers_[key] = static_cast<std::uint32_t>(number);
    }
    out.name(entries_[number - 1].id);
}

void array_section::print_section(json_layout& out, json_layout::group& file) {
    if (entries_.empty()) {
        return;
    }
    detail::sort(entries_,
                 [](const entry& left, const entry& right) { return left.id < right.id; });
    file.key("arrays");
    json_layout::group section{out, '{', json_layout::many_lines};
    for (entry& each : entries_) {
        section.key(each.id);
        out.text += each.text;
        size_ -= detail::exchange(each.text, {}).size();
    }
    section.close();
}

} // namespace keel::inline KEEL_ABI::detail
