#pragma once

#include <keel/instance/state.hpp>

#include <keel/codec/binary.hpp>
#include <keel/core/text.hpp>
#include <keel/patch/byte_text.hpp>

namespace keel::inline KEEL_ABI::detail {

member_ids member_ids::read(std::string_view saved) {
    binary_reader in{input_of(saved)};
    member_ids made;
    bool is_sound = in.get_string(made.prefix);
    for (alias next; is_sound && in.remaining() != 0;) {
        is_sound = in.get_string(next.local) && in.get_string(next.id);
        if (is_sound) {
            made.add(next);
        }
    }
    return made;
}

std::string member_ids::saved() const {
    constexpr std::size_t one_byte = 0x80;
    if (aliases_.empty() && prefix.size() < one_byte) { // a load does this for each instance
        std::string made(prefix.size() + 1, static_cast<char>(prefix.size()));
        prefix.copy(made.data() + 1, prefix.size());
        return made;
    }
    binary_writer out;
    out.put_string(prefix);
    for (const alias& each : aliases_) {
        out.put_string(each.local);
        out.put_string(each.id);
    }
    return std::string{chars_of(out)};
}

void member_ids::add(alias added) {
    const auto [entry, is_new] = by_local_.insert({added.local, aliases_.size()});
    const std::size_t index = entry->second;
    (is_new ? aliases_.emplace_back() : aliases_[index]) = added;
    by_id_[added.id] = index;
}

std::string member_ids::id_of(std::string_view local) const {
    const alias* const found = alias_of(local);
    return found != nullptr ? std::string{found->id} : concatenate({prefix, local});
}

std::string_view member_ids::local_of(std::string_view id) const noexcept {
    if (const auto* const found = aliases_.empty() ? nullptr : by_id_.find(id)) {
        return aliases_[found->second].local;
    }
    const std::string_view local = id.starts_with(prefix) ? id.substr(prefix.size()) : "";
    return alias_of(local) == nullptr ? local : "";
}

instance_notes instance_notes::read(std::string_view saved) {
    binary_reader in{input_of(saved)};
    instance_notes made;
    std::size_t count = 0;
    bool is_sound = !saved.empty() && in.get_string(made.orphans) &&
                    in.get_string(made.overwritten) && in.get_count(count);
    for (std::string_view name; is_sound && made.pins.size() < count;) {
        is_sound = in.get_string(name);
        made.pins.push_back(name);
    }
    for (hook_write next{}; is_sound && in.remaining() != 0;) {
        is_sound = in.get_string(next.name) && in.get(next.hash);
        made.hook_writes.push_back(next);
    }
    return made;
}

std::string instance_notes::saved() const {
    if (pins.empty() && hook_writes.empty() && orphans.empty() && overwritten.empty()) {
        return {};
    }
    binary_writer out;
    out.put_string(orphans);
    out.put_string(overwritten);
    out.put_varint(pins.size());
    for (const std::string_view each : pins) {
        out.put_string(each);
    }
    for (const hook_write& each : hook_writes) {
        out.put_string(each.name);
        out.put(each.hash);
    }
    return std::string{chars_of(out)};
}

} // namespace keel::inline KEEL_ABI::detail
