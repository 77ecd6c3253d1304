#pragma once

#include <keel/asset/codec.hpp>

#include <keel/asset/cache_ref.hpp>
#include <keel/asset/entry.hpp>
#include <keel/asset/requests.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/object/shared_array.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// When bytes stay in memory, as in a clone, the handles are passed beside them. This finds the one
/// whose key was just read, or returns null.
inline const asset_handle* passed_handle(const decoder& in, std::string_view key) noexcept {
    const auto offset = static_cast<std::size_t>(in.offset() - key.size());
    const written_asset* const found =
        key.empty() ? nullptr : find_by_number(in.assets, &written_asset::offset, offset);
    return found != nullptr && found->handle.get() != nullptr
               ? static_cast<const asset_handle*>(found->handle.get()->elements)
               : nullptr;
}

void write_asset(codec_output& out, const asset_handle& handle) {
    array_ptr passed;
    if (out.stays_in_memory() || out.passes_assets) {
        passed = allocate_array<asset_handle>(1);
        append_element<asset_handle>(*passed.get(), handle);
    }
    out.put_asset(handle.entry() == nullptr ? std::string_view{} : handle.entry()->key, passed);
}

bool read_asset(codec_input& in, asset_handle& handle, const asset_type& type) {
    std::string_view key;
    if (!in.get_string(key)) {
        return false;
    }
    const asset_handle* const passed = passed_handle(decoder::of(in), key);
    if (passed != nullptr && passed->is_resolved()) {
        handle = *passed;
    } else if (const asset_cache* const cache = in.context->find<asset_cache>()) {
        handle = keel_cache_ref(*cache).get(key, type);
    } else if (in.is_transfer && handle.is_resolved()) {
        // An editor has set the field to another key. The cache of the old key can load it.
        handle = static_cast<asset_requests&>(*target_of(handle).store.get()).get(key, type);
    } else {
        handle = asset_handle::unresolved(key);
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
