#pragma once

#include <keel/archive/file_loader.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// A loader in the cache.
struct file_loader::entry final : cached_plans {
    KEEL_COLD entry(const catalog& classes, const load_options& options)
        : cached_plans(classes), kept(*types, options, loader::scope::file) {}

    static plan_key key_for(const root_target& root, const load_options& options) noexcept {
        return {root.type, plan_kind::file_loader,
                static_cast<std::uint8_t>((2 * static_cast<int>(options.unknown)) +
                                          (options.report != nullptr ? 1 : 0))};
    }

    /// The second byte of the tables is the low part of the schema's size.
    static std::size_t hash_of(const frame& message) noexcept {
        return message.tables.size() > 1 ? std::to_integer<std::size_t>(message.tables[1]) << 3U
                                         : 0;
    }

    loader kept;
};

file_loader::file_loader(const catalog& types, const load_options& options, const frame& message,
                         const root_target& root, kept_schema use)
    : work_size_(plan_cache::work_factor * message.size()), use_(use),
      lease_(entry::key_for(root, options), entry::hash_of(message),
             work_size_ < plan_cache::largest_entry) {
    auto* found = lease_.find<entry>(
        types, [&](entry& each) { return each.kept.has_plans_for(message, options.limits); });
    if (found == nullptr) [[unlikely]] {
        found = new entry{types, options};
        lease_.add(found);
    }
    loader_ = &found->kept;
    loader_->begin_file(types, options);
}

file_loader::~file_loader() {
    lease_.end(loader_->end_file(use_ == kept_schema::is_only_read)
                   ? sizeof(entry) + loader_->memory_spent() + work_size_
                   : plan_lease::not_reusable);
}

} // namespace keel::inline KEEL_ABI::detail
