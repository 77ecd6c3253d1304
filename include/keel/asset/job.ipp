#pragma once

#include <keel/asset/job.hpp>

#include <keel/archive/bytes.hpp>
#include <keel/asset/entry.hpp>
#include <keel/asset/environment.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/frame.hpp>
#include <keel/instance/library.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/key_rules.hpp>

#include <initializer_list>
#include <string>

namespace keel::inline KEEL_ABI {

std::string_view asset_job::key() const noexcept {
    return entry_.key;
}

result<byte_buffer> asset_job::read() {
    return read(key());
}

result<byte_buffer> asset_job::read(std::string_view other) {
    if (!detail::fault_of_key(other).empty()) {
        const result<std::string> normal = normal_key(other);
        return normal ? read(*normal) : normal.error();
    }
    note_file(other); // first, so that a change during the read still reloads this asset
    std::string link_target;
    result<byte_buffer> bytes =
        environment_.sources.read_with(other, {environment_.loading.limits.size, &link_target});
    note_file(link_target);
    bytes_read_ += bytes ? bytes->size() : 0;
    return bytes;
}

const load_context& asset_job::context() const noexcept {
    return environment_.loading.context;
}

asset_cache& asset_job::cache() const noexcept {
    return *environment_.cache;
}

void asset_job::note_file(std::string_view file) const {
    if (!file.empty() && file != key()) {
        const detail::asset_store_base::guard held = entry_.store.get()->lock();
        environment_.inputs.add(entry_, detail::asset_inputs::hash_of_file(file), version_.serial);
    }
}

result<void> asset_job::parse(std::span<const std::byte> bytes, detail::root_target root) const {
    std::uint64_t memory = 0;
    root.memory = &memory;
    // A plugin's static cache takes no pins, or it would keep its own plugin loaded for ever.
    detail::module_links pins;
    root.pins = environment_.is_static_in_plugin ? nullptr : &pins;
    const std::string_view text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    // Instances follow their prefabs in place. Only one that is missing or damaged needs this file
    // to be loaded again.
    const auto note = [this](std::string_view prefab) { note_file(prefab); };
    detail::failed_prefab_listener listener{note};
    load_options options = environment_.loading;
    options.context.add(listener);
    result<void> parsed =
        environment_.text.load == nullptr || text.starts_with(detail::file_signature.front())
            ? detail::load_bytes(*environment_.types, bytes, options, root)
            : environment_.text.load(*environment_.types, text, options, root);
    // A loader may parse on several threads at once.
    const detail::asset_store_base::guard held = entry_.store.get()->lock();
    memory_parsed_ += memory;
    version_.code.take(pins);
    return parsed;
}

std::uint64_t asset_job::size(std::uint64_t measured) const noexcept {
    if (given_size_ != 0) {
        return given_size_;
    }
    // Even an empty asset counts for its entry, or the cache could keep any number of them. The
    // bytes read count because the loader may have put them out of sight, as on a graphics card.
    std::uint64_t largest =
        sizeof(detail::asset_entry) + sizeof(detail::asset_version) + key().size();
    for (const std::uint64_t estimate : {measured, memory_parsed_, bytes_read_}) {
        largest = estimate > largest ? estimate : largest;
    }
    return largest;
}

result<void> detail::parse_own_file(asset_job& job, const root_target& root) {
    const result<byte_buffer> bytes = job.read();
    if (!bytes) {
        return bytes.error();
    }
    job.bytes_read_ = 0;
    return job.parse(span_of(*bytes), root);
}

} // namespace keel::inline KEEL_ABI
