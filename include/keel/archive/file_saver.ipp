#pragma once

#include <keel/archive/file_saver.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// A saver in the cache.
struct file_saver::entry final : cached_plans {
    KEEL_COLD entry(const catalog& classes, const save_options& options) noexcept
        : cached_plans(classes), kept(*types, options, saver::scope::file) {}

    saver kept;
};

file_saver::file_saver(const catalog& types, const save_options& options, const root_source& root,
                       plan_kind kind)
    : lease_({root.type, kind}, 0) {
    auto* found =
        lease_.find<entry>(types, [](const entry& each) { return each.kept.is_current(); });
    if (found == nullptr) [[unlikely]] {
        found = new entry{types, options};
        lease_.add(found);
    }
    saver_ = &found->kept;
    saver_->begin_file(options);
}

file_saver::~file_saver() {
    lease_.end(saver_->end_file()
                   ? sizeof(entry) + saver_->plans_size() +
                         (plan_cache::work_factor * std::uint64_t{saver_->message_size()})
                   : plan_lease::not_reusable);
}

} // namespace keel::inline KEEL_ABI::detail
