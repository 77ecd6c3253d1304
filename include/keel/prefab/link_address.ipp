#pragma once

#include <keel/prefab/link_address.hpp>

#include <keel/archive/far_slot_finder.hpp>
#include <keel/asset/cache.hpp>
#include <keel/asset/placed_files.hpp>
#include <keel/asset/requests.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/text.hpp>
#include <keel/object/cast.hpp>
#include <keel/pack/key.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

link_address::link_address(const asset_cache* cache, std::string_view key, std::string_view id) {
    if (!key.empty() || !id.empty()) {
        link_directory* const files =
            cache != nullptr ? keel_cache_ref(*cache)->links.get() : nullptr;
        state = link_ptr::adopt(new link_state{
            files != nullptr ? files->present_key(key) : normal_key_or_given(key), id, files});
    }
}

link_address::link_address(const asset_cache& cache, std::string_view key, const any_object& target)
    : state(placed_files::of(keel_cache_ref(cache)).link_to(key, target)) {}

result<link_address> link_address::parse(std::string_view text) {
    const auto [key, id] = split_address(text);
    if (const result<void> valid = text.empty() ? result<void>{} : check_address(key, id); !valid) {
        return valid.error();
    }
    return link_address{nullptr, key, id};
}

error link_address::why_empty(const type_info& wanted) const {
    if (state.get() == nullptr) {
        return {errc::file_not_found, "the link is empty"};
    }
    const object_ptr found = state.get()->lock();
    if (found.get() == nullptr) {
        return state.get()->why_empty();
    }
    const type_info& type = type_of(*found.get());
    error cause = type.is_a(wanted) ? error{errc::pending, "the link leads to its object"}
                                    : make_error(errc::wrong_type,
                                                 {"the object \"", state.get()->id(), "\" is a ",
                                                  type.name(), ", not a ", wanted.name()});
    cause.set_file(std::string{state.get()->key()});
    return cause;
}

result<void> check_address(std::string_view key, std::string_view id) {
    if (key.empty() || id.empty()) {
        return make_error(errc::bad_value,
                          {"a link is a key, a colon and an id, as in \"cellar.keel:door\"; this "
                           "one has no ",
                           key.empty() ? "key" : "id"});
    }
    const result<std::string> normal = normal_key(key);
    return normal ? result<void>{} : normal.error();
}

void write_link(codec_output& out, const link_address& address) {
    out.put_string(address.text());
    if (link_state* const state = address.state.get()) {
        out.note_link(*state, state->address().size());
        out.memory += sizeof(link_state);
        if (const result<void> valid =
                out.is_for_later() ? check_address(state->key(), state->id()) : result<void>{};
            !valid) {
            out.fail(valid.error().code(), valid.error().reason());
        }
    }
}

bool read_link(codec_input& in, link_address& address) {
    const std::byte* const place = in.position();
    std::string_view text;
    if (!in.get_string(text)) {
        return false;
    }
    if (text.empty()) {
        address = {};
        return true;
    }
    const decoder& whole = decoder::of(in);
    const written_asset* const passed = find_by_number(
        whole.assets, &written_asset::offset, static_cast<std::size_t>(in.offset() - text.size()));
    link_state* const original = passed != nullptr ? passed->link.get() : nullptr;
    const auto [key, id] = split_address(text);
    if (!(original != nullptr || in.accept(check_address(key, id), place)) ||
        !in.spend(sizeof(link_state))) {
        return false;
    }
    address.state = link_for(whole, concatenate({normal_key_or_given(key), ":", id}), original,
                             address.state.get());
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
