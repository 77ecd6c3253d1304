#pragma once

#include <keel/codec/enum_text.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/text.hpp>
#include <keel/reflect/enum_kinds.hpp>

namespace keel::inline KEEL_ABI::detail {

enum_names::enum_names(const shape& type) noexcept
    : entries_(type.enumerators.data()), count_(type.enumerators.size()),
      entry_at_([](const void* all, std::size_t index) {
          const enumerator_entry& found = static_cast<const enumerator_entry*>(all)[index];
          return entry{found.notes.name, found.value};
      }),
      type_(&type) {}

std::string enum_names::names_of(std::int64_t number) const {
    if (const std::size_t index = find(number); index != count_) {
        return std::string{at(index).name};
    }
    const auto find_negative_flag = [this](std::int64_t flag) {
        return joins_negative_flag && find(flag) != count_ ? this : nullptr;
    };
    std::string names;
    while (number != 0 && joins_names()) {
        const std::size_t index = find(take_lowest_bit(number, find_negative_flag));
        if (index == count_) {
            return {};
        }
        names += names.empty() ? "" : " | ";
        names += at(index).name;
    }
    return names;
}

std::string enum_names::text_of(std::int64_t number) const {
    std::string text = names_of(number);
    if (text.empty()) {
        append(text, number);
    }
    return text;
}

bool enum_names::parse(std::string_view text, std::int64_t& number) const {
    // The whole text comes first, because a name may itself contain a bar or a space.
    std::size_t index = find(text);
    index = index != count_ ? index : find(trimmed(text));
    if (index != count_) {
        number = at(index).value;
        return true;
    }
    std::int64_t flags = 0;
    const auto add_flag = [&](std::string_view name) {
        const std::size_t found = find(name);
        // Several bits under one name may be a mask, but only the program's enum can say so.
        if (found == count_ || (type_ == nullptr && !is_one_bit(at(found).value))) {
            return false;
        }
        flags |= at(found).value;
        return true;
    };
    if (!joins_names() || !for_each_flag_name(text, add_flag)) {
        return false;
    }
    number = flags;
    return true;
}

std::string enum_names::hint_for(std::string_view text) const {
    std::string_view unknown;
    for_each_flag_name(text, [&](std::string_view name) {
        unknown = name;
        return find(name) != count_ || (type_ != nullptr && is_retired(name, {&type_, 1}));
    });
    nearest_name nearest{unknown};
    for (std::size_t index = 0; index < count_; ++index) {
        nearest.offer(at(index).name);
    }
    return nearest.hint();
}

std::size_t enum_names::find(std::int64_t number) const noexcept {
    std::size_t low = 0;
    for (std::size_t high = count_; low != high;) {
        const std::size_t middle = low + ((high - low) / 2);
        if (at(middle).value < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low != count_ && at(low).value == number ? low : count_;
}

std::size_t enum_names::find(std::string_view name) const noexcept {
    std::size_t index = 0;
    const auto find_current = [&](std::string_view current) {
        for (index = 0; index != count_ && at(index).name != current;) {
            ++index;
        }
        if (index == count_ && type_ != nullptr) {
            const enumerator_alias* const alias = find_alias(*type_, current);
            const bool is_read =
                alias != nullptr && (reads_markers || alias->kind != alias_kind::marker);
            index = is_read ? find(alias->value) : count_;
        }
        return index != count_ ? this : nullptr;
    };
    find_renamed(name, {&type_, type_ != nullptr ? 1U : 0U}, find_current);
    return index;
}

bool enum_names::joins_names() const noexcept {
    return type_ == nullptr || has_flags(*type_);
}

bool for_each_flag_name(std::string_view text, function_ref<bool(std::string_view)> take) {
    for (std::size_t bar = text.find('|'); bar != std::string_view::npos; bar = text.find('|')) {
        if (!take(trimmed(text.substr(0, bar)))) {
            return false;
        }
        text.remove_prefix(bar + 1);
    }
    return take(trimmed(text));
}

} // namespace keel::inline KEEL_ABI::detail
